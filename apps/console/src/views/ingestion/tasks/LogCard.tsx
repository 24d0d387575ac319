import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type JSX, useEffect, useRef } from "react";

import { send } from "../../../api/http";
import { Card } from "../../../ui/Page";
import { Loaded } from "../../../ui/states";
import { type Task, taskRoute } from "./task";

/** Stays at the end, unless the reader has scrolled away from it. */
function LogText({ text }: { text: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useEffect(() => {
    if (isAtEnd.current) {
      box.current?.scrollTo(0, box.current.scrollHeight);
    }
  }, [text]);
  return (
    <pre
      ref={box}
      className="task-log"
      role="log"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {text || "Nothing is logged yet."}
    </pre>
  );
}

export function LogCard({ task: { id, status } }: { task: Task }): JSX.Element {
  const isRunning = status === "RUNNING";
  const log = useQuery({
    queryKey: ["log", id, status],
    queryFn: async ({ signal }) => (await send(`${taskRoute(id)}/log`, { signal })).text(),
    refetchInterval: isRunning && 1000,
    placeholderData: keepPreviousData,
  });
  return (
    <Card title="Log" actions={isRunning && <small>Following</small>}>
      <Loaded query={log} what="the log">
        {(text) => <LogText text={text} />}
      </Loaded>
    </Card>
  );
}
