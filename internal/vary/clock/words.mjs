// Prints words.txt from the Unicode CLDR data in Node's Intl: node words.mjs > words.txt

const locales = `en en-GB en-AU en-CA en-IN af am ar ar-EG az be bg bn bs ca cs cy da de de-AT el es es-MX et eu fa fi
  fil fr fr-CA ga gl gu he hi hr hu hy id is it ja ka kk kn ko lt lv mk ml mr ms nb nl pa pl pt pt-PT ro ru sk sl sq sr
  sr-Latn sv sw ta te th tr uk ur uz vi zh zh-TW`.split(/\s+/);
const durationLocales = "en cs da de es fi fr id it ja ko nb nl pl pt ru sv tr uk vi zh zh-TW".split(" ");

/** @type {Set<string>} */
const lines = new Set();
/** @type {Map<string, Set<string>>} */
const sets = new Map();

/** @param {string} text */
const plain = (text) => text.toLowerCase().replace(/\s/g, " ").trim().replace(/\.$/, "");

/** @param {number} length */
const upTo = (length) => Array.from({ length }, (_, i) => i);

/** Adds names whose position is their meaning. @param {string} kind @param {string[]} names */
function addList(kind, names) {
  if (names.every((name) => /^\p{L}/u.test(name))) lines.add([kind, ...names.map(plain)].join("|"));
}

/** @param {string} kind @param {string} word */
function addWord(kind, word) {
  if (/^\p{L}/u.test(plain(word))) sets.set(kind, (sets.get(kind) ?? new Set()).add(plain(word)));
}

/** @param {string} locale @param {Intl.DateTimeFormatOptions} options @param {number} time */
const parts = (locale, options, time) =>
  new Intl.DateTimeFormat(locale, { timeZone: "UTC", calendar: "gregory", ...options }).formatToParts(time);

/** @param {string} locale @param {Intl.DateTimeFormatOptions} options @param {string} type @param {number[]} times */
const names = (locale, options, type, times) =>
  times.map((time) => parts(locale, options, time).find((part) => part.type === type)?.value ?? "");

const months = upTo(12).map((month) => Date.UTC(2023, month, 15, 13));
const weekdays = upTo(7).map((day) => Date.UTC(2023, 0, 1 + day));
const halves = [9, 15].map((hour) => Date.UTC(2023, 0, 1, hour));

for (const locale of locales) {
  for (const width of /** @type {const} */ (["long", "short"])) {
    for (const beside of /** @type {const} */ ([{}, { day: "numeric" }, { day: "numeric", year: "numeric" }])) {
      addList(`${width} month`, names(locale, { ...beside, month: width }, "month", months));
      addList(`${width} weekday`, names(locale, { ...beside, weekday: width }, "weekday", weekdays));
    }
  }
  // Hebrew and Thai join a word to the name.
  if (locale === "he" || locale === "th") {
    for (const month of /** @type {const} */ (["long", "short"])) {
      const inDates = months.map((time) => new Intl.DateTimeFormat(locale, { month, day: "numeric", timeZone: "UTC" }).format(time));
      addList("short month", inDates.map((date) => date.replace(/^\d+ /, "")));
    }
  }
  if (locale === "th") addList("long weekday", names(locale, { weekday: "long" }, "weekday", weekdays).map((name) => `${name}ที่`));
  if (new Intl.DateTimeFormat(locale, { hour: "numeric" }).resolvedOptions().hour12 || /^(ja|zh)/.test(locale)) {
    addList("half", names(locale, { hour: "numeric", hour12: true }, "dayPeriod", halves));
  }
  for (const dateStyle of /** @type {const} */ (["full", "long", "medium", "short"])) {
    for (const part of months.flatMap((time) => parts(locale, { dateStyle, timeStyle: "short" }, time))) {
      if (part.type !== "literal") continue;
      for (const word of part.value.match(/[\p{L}\p{M}]+/gu) ?? []) addWord("joiner", word);
    }
  }
}

for (const locale of durationLocales) {
  const relative = new Intl.RelativeTimeFormat(locale);
  addWord("now", new Intl.RelativeTimeFormat(locale, { numeric: "auto" }).format(0, "second"));
  for (const unit of /** @type {const} */ (["millisecond", "second", "minute", "hour", "day", "week", "month", "year"])) {
    for (const count of [1, 2, 5, 21]) {
      const length = new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" }).format(count);
      addWord("unit", length.split(/\d+/)[1] ?? "");
      if (unit === "millisecond") continue;
      for (const [direction, value] of /** @type {const} */ ([["past", -count], ["future", count]])) {
        const [before = "", after = ""] = relative.format(value, unit).split(/\d+/);
        addWord(`${direction} prefix`, before);
        addWord(before ? "unit" : `${direction} unit`, after);
      }
    }
  }
}

console.log(`# Made by words.mjs from Unicode CLDR ${process.versions.cldr}. Copyright Unicode, Inc.; see https://www.unicode.org/license.txt`);
for (const line of lines) console.log(line);
for (const [kind, words] of sets) console.log([kind, ...[...words].sort()].join("|"));
