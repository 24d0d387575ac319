import type { ButtonHTMLAttributes, JSX } from "react";

/** For one that its own press may disable. Unlike the browser's, it then keeps the focus. */
export function Button({ disabled, onClick, ...rest }: ButtonHTMLAttributes<HTMLButtonElement>): JSX.Element {
  return (
    <button
      {...rest}
      aria-disabled={disabled}
      onClick={disabled ? (event) => event.preventDefault() : onClick}
    />
  );
}
