/** The text under the `## ` heading that starts with these words, or "". */
export function section(text, heading) {
  return text.split(/^## /m).find((part, index) => index > 0 && part.startsWith(heading)) ?? "";
}
