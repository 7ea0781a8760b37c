const browser = "crypto location prompt confirm clearTimeout TextDecoder document navigator localStorage fetch atob getSelection matchMedia addEventListener setTimeout setInterval clearInterval Blob File Option URL URLSearchParams TextEncoder";
const rules = "no-undef no-unused-vars no-redeclare no-unreachable no-dupe-keys no-self-assign no-const-assign no-var prefer-const eqeqeq no-eval no-implied-eval";

export default [
  {
    files: ["crfseg/review/scripts/*.js"],
    languageOptions: { globals: Object.fromEntries(browser.split(" ").map((name) => [name, "readonly"])) },
  },
  {
    rules: {
      ...Object.fromEntries(rules.split(" ").map((name) => [name, "error"])),
      "max-lines": ["error", 200],
      // A user's text must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
