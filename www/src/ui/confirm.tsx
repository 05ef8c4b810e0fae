import { useEffect, useRef } from 'preact/hooks';

export interface Question {
  title: string;
  text: string;
  action: string;
  onConfirm(): void;
}

export function Confirm({ question, onClose }: { question: Question; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={question.title} onClose={onClose}>
      <h2>{question.title}</h2>
      <p class="soft">{question.text}</p>
      <form method="dialog" class="actions">
        <button type="submit" class="button">
          Cancel
        </button>
        <button type="submit" class="button primary" onClick={question.onConfirm}>
          {question.action}
        </button>
      </form>
    </dialog>
  );
}
