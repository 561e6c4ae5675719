import { pickRows } from '@cloudtick/kernel';
import { rowNumbers } from '../rows.ts';
import { windowOf } from '../window.ts';
import { Links } from './links.ts';
import type { Draft, Reading } from './trace-format.ts';

/** The part of the work that falls in the window, whose start becomes time 0. */
export function cutToWindow(draft: Draft, { options, file, skipped, mended }: Reading): Draft {
  const { tasks, dependencies, ids, originMs } = draft;
  const startsMs = startTimes(draft);
  // A window may start after the last submission, while work still runs. But `last` counts back from that submission.
  const endOf = (row: number) => (options.last === undefined ? startsMs[row] + tasks.runtimeMs[row] : 0);
  const endMs = tasks.submitMs.reduce((latest, ms, row) => Math.max(latest, ms + 1, endOf(row)), 0);
  const { fromMs, toMs } = windowOf(options, { startMs: 0, endMs, originMs }, file.path);
  const ranMs = (row: number) => Math.max(0, fromMs - startsMs[row]);
  const kept = rowNumbers(
    tasks.count,
    (row) => tasks.submitMs[row] < toMs && (ranMs(row) === 0 || ranMs(row) < tasks.runtimeMs[row]),
  );
  skipped.add('outside the window', tasks.count - kept.length);

  const cut = pickRows(tasks, kept);
  const newRow = new Int32Array(tasks.count).fill(-1);
  for (const [row, old] of kept.entries()) {
    newRow[old] = row;
    cut.submitMs[row] = Math.max(0, cut.submitMs[row] - fromMs);
    cut.runtimeMs[row] -= ranMs(old);
    if (cut.estimateMs) cut.estimateMs[row] -= ranMs(old);
    mended.add('running at the start of the window, so cut to what remained', Number(ranMs(old) > 0));
  }
  const links = new Links(draft.placeOf);
  for (let edge = 0; dependencies && edge < dependencies.count; edge++) {
    const [child, parent] = [newRow[dependencies.child[edge]], newRow[dependencies.parent[edge]]];
    if (child >= 0 && parent >= 0) links.add(child, parent);
  }
  return {
    ...draft,
    tasks: cut,
    dependencies: links.dependencies(),
    ids: ids && Array.from(kept, (row) => ids[row]),
    originMs: originMs === undefined ? undefined : originMs + fromMs,
    coreSeconds: undefined,
    placeOf: (row) => draft.placeOf(kept[row]),
  };
}

/** When each task started: as recorded, or failing that as soon as it was submitted and its parents had ended. */
function startTimes({ tasks, dependencies, waitMs }: Draft): Float64Array {
  const startsMs = tasks.submitMs.map((ms, row) => ms + (waitMs?.[row] ?? 0));
  if (!dependencies || waitMs?.some((ms) => ms > 0)) return startsMs;
  const children = Array.from(startsMs, (): number[] => []);
  const parentsLeft = new Int32Array(tasks.count);
  for (const [edge, child] of dependencies.child.entries()) {
    children[dependencies.parent[edge]].push(child);
    parentsLeft[child]++;
  }
  const ready = [...parentsLeft.keys()].filter((row) => parentsLeft[row] === 0);
  for (const row of ready) {
    for (const child of children[row]) {
      startsMs[child] = Math.max(startsMs[child], startsMs[row] + tasks.runtimeMs[row]);
      if (--parentsLeft[child] === 0) ready.push(child);
    }
  }
  return startsMs;
}
