import type { UseQueryResult } from "@tanstack/react-query";

import { useJson } from "../../api/hooks";

export interface ClusterNode {
  id: string;
  /** Its HTTP address, or else its id. */
  name: string;
  roles: string[];
  tier: string | null;
  brokerPool: string | null;
  taskSlots: number;
  processors: number;
  memoryBytes: number;
  started: string;
  version: string;
}

export function useNodes(): UseQueryResult<ClusterNode[]> {
  return useJson<ClusterNode[]>("/henge/v1/nodes");
}
