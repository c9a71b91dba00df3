import { NativeSelect, type NativeSelectProps, NumberInput, TextInput, type TextInputProps } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { DAY, HOUR, MINUTE, SECOND } from "../../proto/time.js";
import { t } from "../words/language.js";

export const WHOLE = { allowDecimal: false, allowNegative: false, max: 1e9 };

type Words = Record<string, string | [string, string] | undefined>;

export function optionsOf(words: Words): { value: string; label: string }[] {
  return Object.entries(words).map(([value, word = ""]) => ({ value, label: Array.isArray(word) ? word[0] : word }));
}

/** Its line of help is that of the chosen value. */
export function ChoiceInput({ words, ...props }: NativeSelectProps & { words: Words }): ReactNode {
  const chosen = words[String(props.value)];
  return <NativeSelect data={optionsOf(words)} description={Array.isArray(chosen) && chosen[1]} {...props} />;
}

const UNITS = {
  [SECOND]: t("seconds", "秒"),
  [MINUTE]: t("minutes", "分钟"),
  [HOUR]: t("hours", "小时"),
  [DAY]: t("days", "天"),
};

interface DurationProps {
  label: string;
  description?: string;
  placeholder?: string;
  error?: ReactNode;
  /** Milliseconds. */
  value?: number | "";
  onChange(value: number | ""): void;
}

export function DurationInput({ value = "", onChange, ...props }: DurationProps): ReactNode {
  const [unit, setUnit] = useState(() => [DAY, HOUR, MINUTE].find((size) => value && value % size === 0) ?? SECOND);
  const toMs = (count: number | string, size: number) => (count === "" ? "" : Math.round(Number(count) * size) || 0);
  // What is typed stays as it is, such as "1.", while it means the same.
  const [typed, setTyped] = useState<number | string>("");
  const count = toMs(typed, unit) === value ? typed : value && value / unit;
  return (
    <NumberInput
      {...props}
      value={count}
      onChange={(next) => {
        setTyped(next);
        onChange(toMs(next, unit));
      }}
      allowNegative={false}
      rightSectionWidth={100}
      rightSection={
        <NativeSelect
          aria-label={t(`Unit of ${props.label}`, `${props.label}的单位`)}
          variant="unstyled"
          w={92}
          rightSectionWidth={24}
          data={optionsOf(UNITS)}
          value={unit}
          onChange={({ target }) => {
            setUnit(Number(target.value));
            onChange(toMs(count, Number(target.value)));
          }}
        />
      }
    />
  );
}

type TimeProps = Omit<TextInputProps, "value" | "onChange"> & { value?: string; onChange(timestamp: string): void };

/** Typed in the viewer's zone, and given as a timestamp or "". */
export function TimeInput({ value, onChange, ...props }: TimeProps): ReactNode {
  const time = new Date(value ?? "");
  const local = Number.isNaN(+time) ? "" : new Date(+time - time.getTimezoneOffset() * MINUTE).toISOString();
  return (
    <TextInput
      {...props}
      type="datetime-local"
      step={1}
      max="9999-12-31T23:59"
      value={local.slice(0, 19)}
      onChange={({ target }) => onChange(target.value && new Date(target.value).toISOString())}
    />
  );
}
