import { quoteText } from "../../../api/sql";
import type { Span } from "../intervals";
import { END, START } from "../totals";

/** The FROM and WHERE for a datasource's published segments, or for those that overlap the span. */
export function segmentsOf(name: string, span?: Span): string {
  const overlap = span ? `AND ${START} < ${span.end} AND ${END} > ${span.start}` : "";
  return `FROM sys.segments WHERE datasource = ${quoteText(name)} AND is_published = 1 ${overlap}`;
}
