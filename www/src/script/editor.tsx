/** CodeMirror, with each line marked by what the plan does with it. */
import { history, historyKeymap, standardKeymap } from '@codemirror/commands';
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { useEffect, useRef } from 'preact/hooks';
import { draft } from './draft.ts';
import type { Step } from './plan.ts';

interface Props {
  planOf(text: string): Step[];
  onRun(): void;
}

/** The editor starts with what it last held, so that Undo brings back a text that a paste or a link replaced. */
let lastText = draft.peek();

function markLines(planOf: Props['planOf']) {
  return EditorView.decorations.compute(['doc'], ({ doc }) => {
    const marked = planOf(doc.toString()).filter(({ kind, line }) => kind !== 'run' && line <= doc.lines);
    return Decoration.set(
      marked.map(({ kind, line }) => Decoration.line({ class: `is-${kind}` }).range(doc.line(line).from)),
    );
  });
}

export function Editor({ planOf, onRun }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const run = () => {
      onRun();
      return true;
    };
    const view = new EditorView({
      parent: parent.current!,
      doc: lastText,
      extensions: [
        lineNumbers(),
        history(),
        highlightSpecialChars(),
        placeholder('Type or paste commands, or drop a file here'),
        keymap.of([{ key: 'Mod-Enter', run }, ...standardKeymap, ...historyKeymap]),
        markLines(planOf),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': 'Script', tabindex: '0' }),
        // The page takes dropped files itself.
        EditorView.domEventHandlers({ drop: (event) => !!event.dataTransfer?.files.length }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) draft.value = state.doc.toString();
        }),
      ],
    });
    const unsubscribe = draft.subscribe((insert) => {
      const { doc } = view.state;
      if (!doc.eq(view.state.toText(insert))) view.dispatch({ changes: { from: 0, to: doc.length, insert } });
    });
    return () => {
      lastText = view.state.doc.toString();
      unsubscribe();
      view.destroy();
    };
  }, []);
  return <div ref={parent} class="editor" />;
}
