/** The build inlines prompts as text. */
declare module "*.md" {
  const text: string;
  export default text;
}
