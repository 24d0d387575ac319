// Reads a JSON list as it arrives, so that a long one can be left early.
import { type Json, parseJson } from "../../api/json";

const MOST_CHARACTERS = 50_000_000;

class ListSplitter {
  private depth = 0;
  private isInText = false;
  private isEscaped = false;
  private unfinished = "";
  isWhole = false;

  /** The items that end in this part. Each is a list or an object. */
  *split(part: string): Generator<string> {
    let start = 0;
    for (let at = 0; at < part.length; at++) {
      const letter = part[at];
      if (this.isInText) {
        this.isInText = this.isEscaped || letter !== '"';
        this.isEscaped = !this.isEscaped && letter === "\\";
      } else if (letter === '"') {
        this.isInText = true;
      } else if (letter === "[" || letter === "{") {
        start = ++this.depth === 2 ? at : start;
      } else if (letter === "]" || letter === "}") {
        this.isWhole = --this.depth === 0;
        if (this.depth === 1) {
          yield this.unfinished + part.slice(start, at + 1);
          this.unfinished = "";
        }
      }
    }
    if (this.depth > 1) {
      this.unfinished += part.slice(start);
    }
  }
}

/** Says whether it came to the end, rather than being stopped by `take` giving false or by the answer's size. */
export async function readItems(response: Response, take: (item: Json) => boolean): Promise<boolean> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const splitter = new ListSplitter();
  for (let characters = 0; characters < MOST_CHARACTERS;) {
    const part = (await reader?.read().catch(() => undefined))?.value;
    if (part === undefined) {
      if (splitter.isWhole) {
        return true;
      }
      throw new Error(
        "The answer broke off before its end, so none of it is shown. The query failed or was cancelled " +
          "after its first rows, or the connection was lost. Run it again, perhaps with a LIMIT.",
      );
    }
    characters += part.length;
    for (const item of splitter.split(part)) {
      if (!take(parseJson(item))) {
        return false;
      }
    }
  }
  return false;
}
