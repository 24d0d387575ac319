// The kinds of entry in the policy, but for tokens.
import type { JsonObject } from "../../api/json";

export interface RuleKind {
  kind: string;
  title: string;
  /** Such as "blocking rule". */
  noun: string;
  purpose: string;
  /** Where a new one starts from. */
  example: JsonObject;
  /** The only names that an entry may have. */
  names?: string[];
}

export const RULE_KINDS: RuleKind[] = [
  {
    kind: "blocks",
    title: "Blocking rules",
    noun: "blocking rule",
    purpose: "Refuse queries by dataSources, callers, queryTypes, text, or the time that they read.",
    example: { dataSources: ["events"], longerThan: "P90D", message: "Ask for 90 days at most" },
  },
  {
    kind: "limits",
    title: "Limits",
    noun: "limit",
    purpose: "Cap the queries that run at once, or their rate, per caller or datasource.",
    example: { per: "caller", concurrent: 4, rate: 50 },
  },
  {
    kind: "routes",
    title: "Routes",
    noun: "route",
    purpose: "Send a datasource's queries to a pool of brokers, or to another cluster.",
    example: { dataSources: ["events"], pool: "dashboards" },
  },
  {
    kind: "networks",
    title: "Address lists",
    noun: "address list",
    purpose: "Admit only these addresses to a group of routes, or name the proxies that are trusted.",
    example: { addresses: ["10.0.0.0/8", "127.0.0.1"] },
    names: ["query", "ingest", "admin", "monitor", "proxies"],
  },
  {
    kind: "sources",
    title: "Allowed sources",
    noun: "list of sources",
    purpose: "Let these callers, or else every writer, load from these folders, URLs and topics.",
    example: { callers: ["web"], places: ["/srv/inbox/web", "s3://events/web"] },
  },
  {
    kind: "clusters",
    title: "Other clusters",
    noun: "cluster",
    purpose: "Name a cluster for routes and feeds.",
    example: { url: "https://henge.example.com:8888", token: "" },
  },
  {
    kind: "feeds",
    title: "Feeds",
    noun: "feed",
    purpose: "Ingest the metrics or the audit log as a datasource, here or in another cluster.",
    example: { records: "metrics", dataSource: "henge_metrics", period: "PT1M" },
  },
];
