/* exported inPage */
/**
 * Runs one of the functions below in a frame, and gives its result as JSON.
 * @param {string} origin for which the action was permitted
 * @param {string} name
 * @param {...never} args
 */
async function inPage(origin, name, ...args) {
  const actual = location.protocol === "about:" && self.origin !== "null" ? self.origin : location.origin;
  if (actual !== origin && !(origin === "about:blank" && location.href === origin)) {
    throw new Error(location.protocol === "chrome-error:" ? "the page did not load" : "the page has changed meanwhile");
  }

  /** What lasts from call to call. The page's own scripts have another global. */
  const kept = /** @type {{held?: () => void, changes?: object[], observer?: MutationObserver}} */ (globalThis);
  const maxChanges = 1000;

  /**
   * @param {Document | ShadowRoot} root
   * @returns {Generator<Element>}
   */
  function* descendants(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* descendants(element.shadowRoot);
    }
  }

  /** @param {string} selector */
  function all(selector) {
    try {
      document.createDocumentFragment().querySelector(selector);
    } catch {
      throw new Error(`${JSON.stringify(selector)} is not a CSS selector`);
    }
    return [...descendants(document)].filter((element) => element.matches(selector));
  }

  const shadowRoots = () => [...descendants(document)].flatMap((element) => element.shadowRoot ?? []);
  /** @param {Element} element */
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
  /** @param {string | null} text */
  const squeezed = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  /** @param {Element} element */
  const isField = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;

  /** @param {Element} element */
  function textOf(element) {
    if (isField(element)) return ["password", "hidden"].includes(element.type) ? "" : element.value;
    const own = element instanceof HTMLElement ? element.innerText : element.textContent;
    return (own || element.shadowRoot?.textContent || "").trim();
  }

  /** A short selector that is likely to find the element again. @param {Element} element */
  function selectorOf(element) {
    if (element.id) return `#${CSS.escape(element.id)}`;
    for (const attribute of ["data-testid", "name", "aria-label", "placeholder"]) {
      const content = element.getAttribute(attribute);
      if (content) return `${element.localName}[${attribute}='${content.replace(/['\\]/g, "\\$&")}']`;
    }
    return element.localName + [...element.classList].slice(0, 2).map((word) => `.${CSS.escape(word)}`).join("");
  }

  /** @param {string} selector */
  function usable(selector) {
    const element = all(selector).find(isVisible);
    if (!element) throw new Error(`no visible element matches ${JSON.stringify(selector)}`);
    element.scrollIntoView({ block: "center", behavior: "instant" });
    return element;
  }

  /**
   * Does something, but holds back any form that it submits.
   * @param {Element} element
   * @param {() => void} act
   */
  function guarded(element, act) {
    /** @param {Event} event */
    function hold(event) {
      const form = event.target;
      if (!(form instanceof HTMLFormElement) || !(event instanceof SubmitEvent)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      kept.held = () => HTMLFormElement.prototype.requestSubmit.call(form, event.submitter);
    }
    kept.held = undefined;
    const roots = [window, element.getRootNode()];
    for (const root of roots) root.addEventListener("submit", hold, true);
    try {
      act();
    } finally {
      for (const root of roots) root.removeEventListener("submit", hold, true);
    }
    return kept.held ? "held" : "done";
  }

  /** @param {Element} element */
  function press(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const how = { bubbles: true, cancelable: true, composed: true, view: window, detail: 1, clientX: x + width / 2, clientY: y + height / 2 };
    const pointer = { ...how, pointerType: "mouse", isPrimary: true };
    element.dispatchEvent(new PointerEvent("pointerdown", { ...pointer, buttons: 1 }));
    if (element.dispatchEvent(new MouseEvent("mousedown", { ...how, buttons: 1 })) && element instanceof HTMLElement) element.focus();
    element.dispatchEvent(new PointerEvent("pointerup", pointer));
    element.dispatchEvent(new MouseEvent("mouseup", how));
    element.dispatchEvent(new PointerEvent("click", pointer));
  }

  /**
   * @param {Element} element
   * @param {string} text
   */
  function fill(element, text) {
    if (!(element instanceof HTMLSelectElement) && !element.matches(":read-write") || !(element instanceof HTMLElement)) {
      throw new Error(`the element is ${selectorOf(element)}, which takes no text`);
    }
    element.focus();
    if (element instanceof HTMLSelectElement) {
      const option = [...element.options].find((option) => option.value === text || squeezed(option.label) === text);
      if (!option) throw new Error("the list has no such option");
      option.selected = true;
    } else if (element instanceof HTMLInputElement && /date|time|month|week/.test(element.type)) {
      element.value = text;
    } else {
      document.execCommand("selectAll");
      document.execCommand(text ? "insertText" : "delete", false, text); // which frameworks hear as they would keys
      return void element.dispatchEvent(new Event("change", { bubbles: true }));
    }
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  /** @param {Element} element */
  function pressEnter(element) {
    const key = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true, composed: true };
    const unheard = element.dispatchEvent(new KeyboardEvent("keydown", key)) && element.dispatchEvent(new KeyboardEvent("keypress", key));
    if (unheard && element instanceof HTMLInputElement && element.form) {
      const button = [...element.form.querySelectorAll("button, input")].find(submits);
      if (button) press(button);
      else HTMLFormElement.prototype.requestSubmit.call(element.form);
    }
    element.dispatchEvent(new KeyboardEvent("keyup", key));
  }

  /** @param {Element} element */
  function submits(element) {
    const control = element.closest("button, input") ?? element.closest("label")?.control;
    return (control instanceof HTMLButtonElement || control instanceof HTMLInputElement) && !!control.form && ["submit", "image"].includes(control.type);
  }

  /** @param {MutationRecord[]} records */
  function noteChanges(records) {
    /**
     * @param {string} change
     * @param {Node} node
     * @param {string | null} text
     */
    function note(change, node, text) {
      const element = node instanceof Element ? node : node.parentElement;
      kept.changes?.push({ change, selector: element ? selectorOf(element) : "", text: squeezed(text).slice(0, 200) });
    }
    for (const { target, addedNodes, removedNodes, attributeName, type } of records) {
      if (attributeName && target instanceof Element) {
        note("attribute", target, attributeName === "value" ? attributeName : `${attributeName}=${target.getAttribute(attributeName) ?? ""}`);
      } else if (type === "characterData") note("text", target, target.textContent);
      for (const node of removedNodes) if (node instanceof Element) note("removed", node, node.textContent);
      for (const node of addedNodes) {
        if (node instanceof Element) note("added", node, node.textContent);
        else if (squeezed(node.textContent)) note("text", target, node.textContent);
      }
    }
    kept.changes = kept.changes?.slice(-maxChanges);
  }

  /** @param {Element} element */
  function control(element) {
    const label = isField(element) ? element.labels?.[0]?.innerText ?? element.getAttribute("placeholder") : textOf(element);
    const kind = isField(element) ? element.type : element.getAttribute("role") ?? element.localName;
    return `${selectorOf(element)} (${kind}${element.matches(":disabled") ? ", disabled" : ""}) ${squeezed(label)}`;
  }

  /** @type {Record<string, (...args: never[]) => unknown>} */
  const functions = {
    title: () => document.title,
    pause: () => new Promise((resolve) => setTimeout(resolve)),
    /** @param {string} selector */
    visible: (selector) => (all(selector).some(isVisible) ? [true] : []),
    /** @param {string} selector */
    texts: (selector) => all(selector).map(textOf),
    links: () => all("a[href]").flatMap((link) => (link instanceof HTMLAnchorElement ? { text: squeezed(textOf(link)), url: link.href } : [])),
    /** @param {string} selector */
    query: (selector) => all(selector).map((element) => ({
      selector: selectorOf(element),
      tag: element.localName,
      text: textOf(element),
      visible: isVisible(element),
      attributes: Object.fromEntries([...element.attributes].filter(({ name }) => name !== "value" || !isField(element)).map((a) => [a.name, a.value])),
    })),
    /**
     * @param {string} selector
     * @param {string[]} named
     */
    styles: (selector, named) => all(selector).map((element) => {
      const common = ["display", "position", "width", "height", "margin", "padding", "color", "background-color", "font-size", "opacity", "z-index"];
      const style = getComputedStyle(element);
      return { selector: selectorOf(element), ...Object.fromEntries((named.length ? named : common).map((name) => [name, style.getPropertyValue(name)])) };
    }),
    dom() {
      const root = document.documentElement;
      const opening = /** @type {Element} */ (root.cloneNode()).outerHTML.replace(/<\/[^<]*$/, "");
      return `${opening}${root.getHTML({ shadowRoots: shadowRoots() })}</${root.localName}>`;
    },
    storage: () => Object.entries({ local: localStorage, session: sessionStorage }).flatMap(([area, storage]) =>
      Object.keys(storage).sort().map((key) => ({ area, key, value: storage.getItem(key) }))),
    timings() {
      const [page] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
      const resources = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
      /** @param {number | undefined} time */
      const ms = (time) => (time ? Math.round(time) : null);
      return {
        firstByteMs: ms(page?.responseStart),
        domReadyMs: ms(page?.domContentLoadedEventEnd),
        firstPaintMs: ms(performance.getEntriesByName("first-contentful-paint")[0]?.startTime),
        loadMs: ms(page?.loadEventEnd),
        resources: resources.length,
        transferredBytes: resources.reduce((sum, resource) => sum + resource.transferSize, page?.transferSize ?? 0),
      };
    },
    failures: () => /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"))
      .filter(({ responseStatus }) => responseStatus >= 400).map(({ name, responseStatus }) => [name, responseStatus]),
    changes() {
      const observer = (kept.observer ??= new MutationObserver(noteChanges));
      noteChanges(observer.takeRecords());
      for (const root of [document, ...shadowRoots()]) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      const changes = kept.changes ?? [];
      kept.changes = [];
      return changes;
    },
    outline() {
      /**
       * @param {string} part
       * @param {string} selector
       * @param {(element: Element) => string} describe
       */
      const each = (part, selector, describe) => all(selector).filter(isVisible).map((element) => [part, describe(element)]);
      /** @param {Element} element */
      const ownText = (element) => squeezed([...element.childNodes].map((node) => (node instanceof Text ? node.data : " ")).join(""));
      const described = "h1, h2, h3, a, button, label, option, textarea";
      return [
        ["Page", `${document.title} ${location.href}`],
        ...each("Headings", "h1, h2, h3", (heading) => `${heading.localName} ${squeezed(textOf(heading))}`),
        ...each("Controls", "button, input, select, textarea, [role=button], [contenteditable]", control),
        ...each("Links", "a[href]", (link) => `${squeezed(textOf(link))} → ${link.getAttribute("href") ?? ""}`),
        ...each("Text", `:not(${described})`, (element) => ownText(element) && `${selectorOf(element)}: ${ownText(element)}`).filter(([, text]) => text),
      ];
    },

    /** @param {string} selector */
    click(selector) {
      const element = usable(selector);
      if (element.closest("button:disabled, input:disabled, select:disabled")) throw new Error(`${selectorOf(element)} is disabled`);
      if (!submits(element)) return guarded(element, () => press(element));
      kept.held = () => press(element);
      return "held";
    },
    /**
     * @param {string} selector
     * @param {string} text
     * @param {boolean} enter
     */
    type(selector, text, enter) {
      const element = usable(selector);
      const outcome = guarded(element, () => fill(element, text));
      if (!enter || outcome === "held") return outcome;
      if (!element.closest("form")) return guarded(element, () => pressEnter(element));
      kept.held = () => pressEnter(element);
      return "held";
    },
    /** @param {string} selector */
    isSecret: (selector) => usable(selector).matches("[type=password], [autocomplete*=password], [autocomplete^=cc-], [autocomplete=one-time-code]"),
    release() {
      const { held } = kept;
      if (!held) throw new Error("the page has changed meanwhile");
      kept.held = undefined;
      held();
    },
    /** @param {string} selector */
    reveal: (selector) => void usable(selector),
    /** @param {string} how */
    scroll(how) {
      const whole = document.documentElement.scrollHeight;
      const top = { top: -whole, bottom: whole, up: -0.9 * innerHeight, down: 0.9 * innerHeight }[how] ?? Number(how);
      scrollBy({ top, behavior: "instant" });
    },
  };
  return JSON.stringify((await functions[name]?.(...args)) ?? null);
}
