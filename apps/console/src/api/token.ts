// The token lasts as long as the tab.
const KEY = "henge.token";

/** Has "change" when the token changes, and when the node refuses it or wants one. */
export const tokenEvents = new EventTarget();

export function storedToken(): string | undefined {
  return sessionStorage.getItem(KEY) ?? undefined;
}

export function storeToken(token: string): void {
  sessionStorage.setItem(KEY, token);
  tokenEvents.dispatchEvent(new Event("change"));
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
  tokenEvents.dispatchEvent(new Event("change"));
}
