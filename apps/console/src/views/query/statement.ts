// What the editor's text is, as far as the console must know before it sends it.
export interface Token {
  text: string;
  from: number;
  to: number;
}

export interface Statement {
  text: string;
  kind: "native" | "query" | "insert" | "replace";
  isExplained: boolean;
  /** Where it begins after any `SET key = value;`. */
  start: number;
}

// A comment, a string, a quoted name, a word or a sign. The first three may be unfinished.
const TOKEN = /(?:--|\/\/)[^\r\n]*|\/\*[^]*?(?:\*\/|$)|(?:'[^']*'?)+|(?:"[^"]*"?)+|[\p{XIDC}$]+|\S/gu;
const EXPLAIN = "EXPLAIN PLAN FOR ";

export function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: found, index }) => ({
    text: found,
    from: index,
    to: index + found.length,
  }));
}

export function isComment({ text }: Token): boolean {
  return /^(--|\/\/|\/\*)/.test(text);
}

export function isNative(text: string): boolean {
  return /^\s*\{/.test(text);
}

export function statementOf(text: string): Statement {
  if (isNative(text)) {
    return { text, kind: "native", isExplained: false, start: 0 };
  }
  const tokens = tokensOf(text).filter((token) => !isComment(token));
  const words = tokens.map((token) => token.text.toUpperCase());
  let first = 0;
  while (words[first] === "SET" && words.includes(";", first)) {
    first = words.indexOf(";", first) + 1;
  }
  const isExplained = words[first] === "EXPLAIN";
  const verb = words[isExplained ? words.indexOf("FOR", first) + 1 : first];
  const kind = verb === "INSERT" ? "insert" : verb === "REPLACE" ? "replace" : "query";
  return { text, kind, isExplained, start: tokens[first]?.from ?? 0 };
}

export function explained(statement: Statement): Statement {
  const { text, start, isExplained } = statement;
  return isExplained
    ? statement
    : { ...statement, text: text.slice(0, start) + EXPLAIN + text.slice(start), isExplained: true };
}

export function isLoad({ kind, isExplained }: Statement): boolean {
  return (kind === "insert" || kind === "replace") && !isExplained;
}

/** Errs toward yes. Of a source of files, a header or a signed URL is as good as a password. */
export function mayHoldSecret(text: string): boolean {
  const readsFiles = /\b(extern|http|s3)"?\s*\(/i.test(text);
  return (
    /passw|secret|accesskey|sessiontoken|authorization|henge_[\w-]{20}|:\/\/[^\s/]*@/i.test(text) ||
    (readsFiles && /headers|token|:\/\/\S*\?/i.test(text))
  );
}
