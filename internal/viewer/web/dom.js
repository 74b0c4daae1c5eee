/**
 * Makes an element. Strings become text nodes, which is the only way that a tape's text reaches the page.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function el(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} text @param {(button: HTMLButtonElement) => unknown} act */
export function button(text, act) {
  const element = el("button", "", text);
  element.type = "button";
  element.addEventListener("click", () => act(element));
  return element;
}

/** @param {string} text @param {() => string | Promise<string>} content */
export function copyButton(text, content) {
  return button(text, async (element) => {
    try {
      await navigator.clipboard.writeText(await content());
      element.textContent = "Copied";
    } catch {
      element.textContent = "Not allowed";
    }
    setTimeout(() => (element.textContent = text), 1200);
  });
}

/**
 * Sets a select's options, unless it has them: that would close it under the pointer.
 * @param {string} id @param {[value: string, text: string][]} options @param {string} chosen
 */
export function setOptions(id, options, chosen) {
  const select = field(id);
  if (!options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
  const signature = JSON.stringify(options);
  if (select.dataset.options !== signature) {
    select.dataset.options = signature;
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  }
  select.value = chosen;
}

/** @param {unknown} error What went wrong, or "". */
export function showProblem(error) {
  const text = error instanceof Error ? error.message : String(error);
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}
