import { useMutation } from "@tanstack/react-query";
import { type JSX, useState } from "react";

import { call } from "../api/http";
import { WHOAMI_ROUTE } from "../api/session";
import { storeToken } from "../api/token";
import { Button } from "../ui/Button";
import { TextField } from "../ui/fields";
import { Page } from "../ui/Page";
import { Problem } from "../ui/states";

export function SignIn(): JSX.Element {
  const [typed, setTyped] = useState("");
  const signIn = useMutation({
    mutationFn: async () => {
      const token = typed.trim();
      if (!/^[!-~]+$/.test(token)) {
        throw new Error("A token is one word of ASCII letters, digits and punctuation.");
      }
      await call(WHOAMI_ROUTE, { token });
      storeToken(token);
    },
  });
  return (
    <form
      className="card stack"
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate();
      }}
    >
      <Page title="Sign in to Henge">
        <TextField
          label="Token"
          hint="An admin of this cluster can make you one. It is kept until this tab closes."
          type="password"
          autoComplete="current-password"
          required
          value={typed}
          onChange={setTyped}
        />
        {signIn.error && <Problem error={signIn.error} />}
        <Button className="primary" disabled={signIn.isPending}>
          Sign in
        </Button>
      </Page>
    </form>
  );
}
