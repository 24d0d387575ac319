// Retention rules as the node has them, as a form holds them, and in words.
import { plural } from "../../../ui/format";

export type Action = "load" | "drop" | "broadcast";
export type Reach = "Forever" | "ByPeriod" | "BeforeByPeriod" | "ByInterval";

export interface Rule {
  type: `${Action}${Reach}`;
  period?: string;
  includeFuture?: boolean;
  interval?: string;
  tieredReplicants?: Record<string, number>;
}

/** Keeps what was typed into a field while another kind of rule hides it. */
export interface Draft {
  /** Keeps the focus with a rule that moves. */
  key: number;
  action: Action;
  reach: Reach;
  period: string;
  includeFuture: boolean;
  interval: string;
  tiers: { name: string; replicas: string }[];
}

export function draftOf(rule: Rule, key: number): Draft {
  const action = (["drop", "broadcast"] as const).find((each) => rule.type.startsWith(each)) ?? "load";
  return {
    key,
    action,
    reach: rule.type.slice(action.length) as Reach,
    period: rule.period ?? "P1M",
    includeFuture: rule.includeFuture ?? true,
    interval: rule.interval ?? "",
    tiers: Object.entries(rule.tieredReplicants ?? { _default_tier: 2 }).map(([name, replicas]) => ({
      name,
      replicas: String(replicas),
    })),
  };
}

/** Throws if it names a tier twice, which JSON would hide from the node. */
export function ruleOf({ action, reach, period, includeFuture, interval, tiers }: Draft, at: number): Rule {
  const replicants = new Map(tiers.map(({ name, replicas }) => [name.trim(), Number(replicas)]));
  if (action === "load" && replicants.size < tiers.length) {
    throw new Error(`Rule ${at + 1} names a tier twice.`);
  }
  return {
    type: `${action}${reach}`,
    ...(reach.endsWith("ByPeriod") && { period: period.trim() }),
    ...(reach === "ByPeriod" && { includeFuture }),
    ...(reach === "ByInterval" && { interval: interval.trim() }),
    ...(action === "load" && { tieredReplicants: Object.fromEntries(replicants) }),
  };
}

/** Those that some segment can get to. Nothing gets past a rule that matches all. */
export function reachable(rules: Draft[]): Draft[] {
  const last = rules.findIndex(({ reach }) => reach === "Forever");
  return last < 0 ? rules : rules.slice(0, last + 1);
}

export function describe({ action, reach, period, includeFuture, interval, tiers }: Draft): string {
  const time = {
    Forever: "everything",
    ByPeriod: `the last ${period}${includeFuture ? " and the future" : ""}`,
    BeforeByPeriod: `what is older than ${period}`,
    ByInterval: interval.replaceAll("T00:00:00.000Z", "").replace("/", " to "),
  }[reach];
  return {
    load: `Load ${time}, with ${tiers.map(({ name, replicas }) => `${plural(Number(replicas), "replica")} in ${name}`).join(" and ")}`,
    drop: `Drop ${time}`,
    broadcast: `Broadcast ${time} to every historical`,
  }[action];
}
