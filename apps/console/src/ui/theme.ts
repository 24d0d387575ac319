// Light or dark: the system's choice, until the user makes one.
import { useSyncExternalStore } from "react";

const KEY = "henge.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

function isDarkNow(): boolean {
  const chosen = localStorage.getItem(KEY);
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function apply(): void {
  document.documentElement.style.colorScheme = isDarkNow() ? "dark" : "light";
  changes.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void): () => void {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

function toggle(): void {
  localStorage.setItem(KEY, isDarkNow() ? "light" : "dark");
  apply();
}

systemIsDark.addEventListener("change", apply);
apply();

export function useTheme(): { isDark: boolean; toggle: () => void } {
  return { isDark: useSyncExternalStore(subscribe, isDarkNow), toggle };
}
