import { amongTerms, terms } from "../text/segment.ts";

/** Words of the request itself, as in "keep the details about", that name no subject. */
const isAsking = amongTerms(
  "keep focus preserve remember retain details everything especially please summary 残し 重点 中心 保持",
);

/** How much of the `/compact` text's subject a passage has, from 0 to 1. */
export function focusOn(focus: string): (words: readonly string[]) => number {
  const wanted = [...new Set(terms(focus))].filter((word) => !isAsking(word));
  return (words) =>
    wanted.length === 0
      ? 0
      : Math.min(wanted.filter((word) => words.includes(word)).length / Math.min(wanted.length, 2), 1);
}
