import { useRef, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

export function CopyButton({ icon, label, text }: { icon: IconName; label: string; text(): string }) {
  const [isCopied, setCopied] = useState(false);
  const forget = () => setCopied(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
    } catch {
      prompt('The browser did not allow copying. Here is the text:', text());
    }
  }

  return (
    <button type="button" class="button" aria-live="polite" onClick={copy} onBlur={forget} onPointerLeave={forget}>
      <Icon name={isCopied ? 'check' : icon} /> {isCopied ? 'Copied' : label}
    </button>
  );
}

export function FileButton({
  label,
  disabled,
  onFile,
}: {
  label: string;
  disabled?: boolean;
  onFile(file: File): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  function onChange() {
    const file = input.current!.files?.[0];
    if (file) onFile(file);
    // So that the same file can be chosen again.
    input.current!.value = '';
  }
  return (
    <>
      <button type="button" class="button" disabled={disabled} onClick={() => input.current!.click()}>
        <Icon name="upload" /> {label}
      </button>
      <input ref={input} type="file" hidden onChange={onChange} />
    </>
  );
}

export function Modes<Mode extends string>(props: { modes: Mode[]; mode: Mode; onChange(mode: NoInfer<Mode>): void }) {
  return (
    <div class="modes">
      {props.modes.map((mode) => (
        <button key={mode} type="button" aria-pressed={mode === props.mode} onClick={() => props.onChange(mode)}>
          {mode}
        </button>
      ))}
    </div>
  );
}
