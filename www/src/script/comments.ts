/** Where a trailing comment starts. Redis has none, and `#` can be a value, so the command's syntax decides. */
import { isComplete } from '../text/syntax.ts';
import { textsOf, type Word } from '../text/words.ts';

/** The index of the comment's first word, or the number of words if there is none. A string says what is in doubt. */
export function commentStart(words: Word[]): number | string {
  const texts = textsOf(words);
  const fitsWhole = !words.some(({ fault }) => fault) && isComplete(texts);
  let hasTags = false;
  for (const [index, { source, start }] of words.entries()) {
    if (index === 0 || !/^(#|\/\/$)/.test(source)) continue;
    if (source === '#' && /^sort(_ro)?$/i.test(texts[0]) && /^get$/i.test(texts[index - 1])) continue;
    const isMark = /^(#+|\/\/)$/.test(source);
    if (hasTags && !isMark) continue;
    const isLast = index === words.length - 1;
    const doubt = `"${source}" may start a comment or be a value. Put it in quotes, or move the comment to its own line`;
    if (isComplete(texts.slice(0, index))) {
      const standsApart = start - words[index - 1].end > 1;
      return !fitsWhole || standsApart || (isMark && !isLast) ? index : doubt;
    }
    if (isMark && !isLast) return fitsWhole ? doubt : index;
    hasTags = true;
  }
  return words.length;
}
