import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import { t } from "../words/language.js";

const closeButtonProps = { "aria-label": t("Close", "关闭") };
const SANS =
  'Inter, system-ui, -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 7,
  defaultRadius: "md",
  fontFamily: SANS,
  headings: { fontFamily: SANS, fontWeight: "600" },
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    dark: [
      "#e3e6ee",
      "#bcc2d0",
      "#9aa2b4",
      "#6f778a",
      "#343a48",
      "#2a2f3b",
      "#1f232d",
      "#171a22",
      "#101218",
      "#0b0c10",
    ],
  },
  components: {
    // Its own shades of yellow and teal are too faint.
    Alert: { styles: { title: { color: "var(--mantine-color-text)" } } },
    Anchor: { defaultProps: { inherit: true } },
    Text: { defaultProps: { size: "sm" } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] } },
    Modal: { defaultProps: { closeButtonProps } },
    Notification: { defaultProps: { closeButtonProps, withBorder: true } },
    Paper: { defaultProps: { withBorder: true } },
    Tabs: { defaultProps: { keepMounted: false } },
  },
});

/** The kit's own shades for these have too little contrast. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: { "--mantine-color-red-filled": "#c92a2a" },
  light: {
    "--mantine-color-dimmed": "#5c6474",
    "--mantine-color-placeholder": "#6b7280",
    "--mantine-color-anchor": "#364fc7",
    "--mantine-color-error": "var(--bad)",
    "--mantine-color-red-filled": "#c92a2a",
  },
  dark: {
    "--mantine-color-placeholder": "#8d95a8",
    "--mantine-color-anchor": "#9db1ff",
    "--mantine-color-error": "var(--bad)",
    "--mantine-color-red-filled": "#c92a2a",
  },
});
