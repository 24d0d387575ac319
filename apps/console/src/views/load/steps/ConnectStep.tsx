import type { JSX } from "react";
import { Link } from "wouter";

import { Field } from "../../../ui/fields";
import { formatBytes } from "../../../ui/format";
import { update, useDraft } from "../draft";
import { AreaSetting, ChoiceSetting, FlagSetting, More, TextSetting } from "../settings";
import { sourceOf, SOURCES, withSource } from "../sources";
import { get, textAt } from "../spec";

const KAFKA = "ioConfig/consumerProperties";

function Upload({ onConnect }: { onConnect: () => void }): JSX.Element {
  const { files } = useDraft();
  const choose = (input: HTMLInputElement): void => {
    const chosen = [...(input.files ?? [])];
    // Otherwise a file that was corrected could not be chosen again.
    input.value = "";
    if (chosen.length > 0) {
      update(() => ({ files: chosen }));
      onConnect();
    }
  };
  return (
    <>
      <Field
        label="Files"
        hint="Choose or drop CSV, TSV, JSON or Avro, also compressed or in an archive. Up to 1,000 files and 16 GiB."
      >
        {(ids) => <input {...ids} type="file" multiple onChange={(event) => choose(event.target)} />}
      </Field>
      {files.length > 0 && (
        <ul className="load-files" aria-label="Chosen">
          {files.map(({ name, size }, at) => (
            <li key={at}>
              {name} <span className="muted">{formatBytes(size)}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Paste(): JSX.Element {
  return (
    <AreaSetting
      at="inputSource/data"
      label="Data"
      hint="CSV, TSV or JSON, or cells copied from a spreadsheet."
      spelling="text"
      rows={14}
    />
  );
}

function ServerPath(): JSX.Element {
  return (
    <>
      <AreaSetting
        at="inputSource/files"
        label="Paths"
        hint="One to a line. This node and the workers must have them."
        spelling="lines"
        placeholder="/data/sales.csv"
      />
      <TextSetting
        at="inputSource/baseDir"
        label="Folder"
        hint="Instead, or as well. Its subfolders count too."
      />
      <TextSetting
        at="inputSource/filter"
        label="Names in the folder"
        hint="A pattern such as *.csv, which a folder needs."
      />
    </>
  );
}

function Url(): JSX.Element {
  return (
    <>
      <AreaSetting
        at="inputSource/uris"
        label="URLs"
        hint="One to a line: HTTP, HTTPS or FTP. The node fetches them."
        spelling="lines"
        placeholder="https://example.com/events.json.gz"
      />
      <TextSetting at="inputSource/httpAuthenticationUsername" label="User" />
      <TextSetting at="inputSource/httpAuthenticationPassword" label="Password" isSecret />
    </>
  );
}

function Bucket(): JSX.Element {
  return (
    <>
      <AreaSetting
        at="inputSource/uris"
        label="Objects"
        hint="One to a line."
        spelling="lines"
        rows={2}
        placeholder="s3://logs/2024/01.json.gz"
      />
      <AreaSetting
        at="inputSource/prefixes"
        label="Prefixes"
        hint="Instead of objects."
        spelling="lines"
        rows={2}
        placeholder="s3://logs/2024/"
      />
      <TextSetting at="inputSource/objectGlob" label="Keys to match" placeholder="**.json.gz" />
      <TextSetting
        at="inputSource/properties/accessKeyId"
        label="Access key id"
        hint="Without one, the node's AWS_ variables apply."
      />
      <TextSetting at="inputSource/properties/secretAccessKey" label="Secret access key" isSecret />
      <More title="Endpoint and region">
        <TextSetting
          at="inputSource/endpointConfig/url"
          label="Endpoint"
          hint="For a store other than Amazon's."
        />
        <TextSetting at="inputSource/endpointConfig/signingRegion" label="Region" />
        <FlagSetting
          at="inputSource/clientConfig/enablePathStyleAccess"
          label="Name the bucket in the path"
        />
      </More>
    </>
  );
}

function Kafka(): JSX.Element {
  const { spec } = useDraft();
  const protocol = textAt(spec, `${KAFKA}/security.protocol`);
  return (
    <>
      <TextSetting
        at={`${KAFKA}/bootstrap.servers`}
        label="Brokers"
        hint="With commas between them, as the nodes reach them."
        placeholder="kafka-1:9092"
      />
      {get(spec, "ioConfig/topicPattern") === undefined ? (
        <TextSetting at="ioConfig/topic" label="Topic" />
      ) : (
        <TextSetting at="ioConfig/topicPattern" label="Topic pattern" />
      )}
      <ChoiceSetting
        at={`${KAFKA}/security.protocol`}
        label="Security"
        fallback="PLAINTEXT"
        options={["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]}
      />
      {protocol.startsWith("SASL") && (
        <>
          <ChoiceSetting
            at={`${KAFKA}/sasl.mechanism`}
            label="Mechanism"
            fallback=""
            options={[["", "Choose one"], "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]}
          />
          <TextSetting at={`${KAFKA}/sasl.username`} label="User" />
          <TextSetting at={`${KAFKA}/sasl.password`} label="Password" isSecret />
        </>
      )}
      {protocol.endsWith("SSL") && (
        <>
          <TextSetting
            at={`${KAFKA}/ssl.truststore.location`}
            label="Trust store"
            hint="A JKS, PKCS12 or PEM file on the nodes. Without one, the system's certificates are trusted."
          />
          <TextSetting at={`${KAFKA}/ssl.truststore.password`} label="Trust store's password" isSecret />
        </>
      )}
    </>
  );
}

export function ConnectStep({ onConnect }: { onConnect: () => void }): JSX.Element {
  const chosen = sourceOf(useDraft().spec);
  const forms = {
    upload: <Upload onConnect={onConnect} />,
    inline: <Paste />,
    local: <ServerPath />,
    http: <Url />,
    s3: <Bucket />,
    kafka: <Kafka />,
  };
  return (
    <>
      <div className="load-sources" role="radiogroup" aria-label="Source">
        {SOURCES.map(([kind, title]) => (
          <label key={kind} className="check">
            <input
              type="radio"
              name="source"
              checked={kind === chosen}
              onChange={() => update(({ spec }) => ({ spec: withSource(spec, kind), loss: undefined }))}
            />
            {title}
          </label>
        ))}
      </div>
      {chosen && forms[chosen]}
      <p className="muted">
        {chosen
          ? "If you have a Druid task or supervisor, paste it as the "
          : "This input has no form. Change it in the "}
        <Link href="/load/spec">JSON spec</Link>.
      </p>
    </>
  );
}
