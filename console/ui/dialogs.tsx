import { Button, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import type { ReactNode } from "react";
import { t } from "../words/language.js";
import { Copyable } from "./copyable.js";

/** It takes the place of any other. */
export function openDialog(title: string, children: ReactNode, size = "md"): void {
  modals.closeAll();
  modals.open({ title: <b>{title}</b>, children, size });
}

export function closeDialog(): void {
  modals.closeAll();
}

interface DialogFormProps {
  submit: string;
  onSubmit(): void;
  busy?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function DialogForm({ submit, onSubmit, busy, danger, disabled, children }: DialogFormProps): ReactNode {
  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Stack>
        {children}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={closeDialog}>
            {t("Cancel", "取消")}
          </Button>
          <Button type="submit" color={danger ? "red" : undefined} loading={busy} disabled={disabled}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** `consequence` says what cannot be undone, and `verb` is on the button. */
export function confirm(question: string, consequence: string, verb: string, act: () => void): void {
  const onSubmit = (): void => {
    closeDialog();
    act();
  };
  openDialog(
    question,
    <DialogForm submit={verb} onSubmit={onSubmit} danger>
      <Text>{consequence}</Text>
    </DialogForm>,
  );
}

export function showSecret(title: string, secret: string, more?: ReactNode): void {
  openDialog(
    title,
    <Stack>
      <Text>{t("Copy it now: it is not shown again.", "请立即复制：它不会再次显示。")}</Text>
      <Copyable text={secret} />
      {more}
      <Button onClick={closeDialog} ml="auto">
        {t("Done", "完成")}
      </Button>
    </Stack>,
    more ? "xl" : "lg",
  );
}
