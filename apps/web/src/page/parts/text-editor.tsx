import { useEffect, useRef } from 'preact/hooks';

const LINE_PX = 20;
/** Longer text is not coloured, so that typing stays quick. */
const MOST_COLOURED_LINES = 2000;
const YAML_TOKEN = /((?:^|\s)#.*)|([\w.-]+(?=:(?:\s|$)))/;

interface TextEditorProps {
  label: string;
  text: string;
  isYaml?: boolean;
  faultLine?: number;
  /** Without it, the text can only be read. */
  onInput?(text: string): void;
}

/** A plain text area, lying over a coloured copy of its text. */
export function TextEditor({ label, text, isYaml, faultLine, onInput }: TextEditorProps) {
  const frame = useRef<HTMLDivElement>(null);
  const lines = text.split(/\r\n?|\n/);
  useEffect(() => {
    if (faultLine && !frame.current?.contains(document.activeElement))
      frame.current?.scrollTo(0, (faultLine - 5) * LINE_PX);
  }, [faultLine]);
  const coloured = (line: string) => [
    ...line.split(YAML_TOKEN).map((part, at) =>
      part && at % 3 > 0 ? (
        <span key={at} class={at % 3 === 1 ? 'comment' : 'key'}>
          {part}
        </span>
      ) : (
        part
      ),
    ),
    '\n',
  ];
  return (
    <div class="text-editor" ref={frame}>
      <pre class="gutter" aria-hidden="true">
        {lines.map((_, at) => at + 1).join('\n')}
      </pre>
      <div class="sheet">
        {faultLine !== undefined && faultLine <= lines.length && (
          <mark style={{ top: `${(faultLine - 1) * LINE_PX}px` }} />
        )}
        <pre aria-hidden="true">
          {isYaml && lines.length < MOST_COLOURED_LINES ? lines.map(coloured) : `${lines.join('\n')}\n`}
        </pre>
        <textarea
          aria-label={label}
          wrap="off"
          spellcheck={false}
          readOnly={!onInput}
          value={text}
          onInput={({ currentTarget }) => onInput?.(currentTarget.value)}
        />
      </div>
    </div>
  );
}
