import type { View } from '../../answers.ts';
import { useAnswer } from '../ask.ts';
import { Fault } from '../parts/fault.tsx';
import { Heading, Waiting } from '../parts/frame.tsx';
import { Sections } from '../parts/sections.tsx';

export function SideBySideView({ ids }: { ids: string[] }) {
  const { answer, error } = useAnswer<View>('side-by-side', { body: ids });
  return (
    <>
      <Heading kicker="Runs" title="Side by side" subtitle={answer?.subtitle} />
      {error ? (
        <Fault error={error} />
      ) : answer ? (
        <Sections sections={answer.sections} />
      ) : (
        <Waiting>Reading the runs</Waiting>
      )}
    </>
  );
}
