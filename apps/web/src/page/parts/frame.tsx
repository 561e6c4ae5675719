import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { Icon, IconButton } from './icon.tsx';

interface HeadingProps {
  /** What kind of thing the page shows. */
  kicker: string;
  title: string;
  subtitle?: string;
  children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} - Cloudtick`;
  }, [title]);
}

export function Heading({ kicker, title, subtitle, children }: HeadingProps) {
  useTitle(title);
  return (
    <header class="heading">
      <div>
        <p class="kicker">{kicker}</p>
        <h1>{title}</h1>
        {subtitle && <p class="faint">{subtitle}</p>}
      </div>
      <div class="buttons">{children}</div>
    </header>
  );
}

export function Command({ line }: { line: string }) {
  const copied = useSignal<string>();
  const copy = async () => {
    await navigator.clipboard.writeText(line);
    copied.value = line;
  };
  return (
    <div class="command">
      <code>{line.split(/( )/).map((word, at) => (word === ' ' ? word : <span key={at}>{word}</span>))}</code>
      {isSecureContext && (
        <IconButton name={copied.value === line ? 'check' : 'copy'} label="Copy the command" onClick={copy} />
      )}
    </div>
  );
}

export function Waiting({ children }: { children: string }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" /> {children}
    </p>
  );
}

interface PickerProps {
  class: string;
  multiple?: boolean;
  onPick(files: File[]): void;
  children: ComponentChildren;
}

export function FilePicker({ onPick, multiple, children, ...rest }: PickerProps) {
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    if (currentTarget.files?.length) onPick([...currentTarget.files]);
    currentTarget.value = '';
  };
  return (
    <label {...rest}>
      <input class="unseen" type="file" multiple={multiple} onChange={onChange} />
      <Icon name="upload" />
      {children}
    </label>
  );
}
