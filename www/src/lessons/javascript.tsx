import { CopyButton } from '../ui/buttons.tsx';

/** Comments, strings and keywords, in the order of `KINDS`. It need only suit the lessons' own programs. */
const TOKENS =
  /(\/\/.*)|('.*?'|`.*?`)|\b(import|from(?= ')|const|let|await|async|function|return|if|for|of|try|finally)\b/;
const KINDS = [undefined, 'soft', 'string', 'keyword'];

export function JavaScript({ program }: { program: string }) {
  return (
    <section class="javascript" aria-label="In JavaScript">
      <header>
        <h2>In JavaScript</h2>
        <CopyButton icon="copy" label="Copy" text={() => program} />
      </header>
      <pre class="code" tabIndex={0}>
        {program.split(TOKENS).map(
          (text, index) =>
            text && (
              <span key={index} class={KINDS[index % KINDS.length]}>
                {text}
              </span>
            ),
        )}
      </pre>
    </section>
  );
}
