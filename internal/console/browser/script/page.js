/* exported inPage */
/**
 * Runs one entry of the table `functions`, at the end of this file, and returns its result as JSON.
 * The whole file is sent to a frame as one function declaration, so all helpers are nested in it.
 * It runs in an isolated world, which shares the DOM with the page but no JavaScript objects.
 * @param {string} origin The origin for which the action was permitted.
 * @param {string} name The key in `functions`.
 * @param {...never} args
 */
async function inPage(origin, name, ...args) {
  // The frame may have navigated since the permission was checked. An about: frame inherits its origin.
  const actual = location.protocol === "about:" && self.origin !== "null" ? self.origin : location.origin;
  const isEmptyTab = origin === "about:blank" && location.href === origin;
  const pageChanged = "the page has changed meanwhile"; // The Go side knows this text as errPageChanged.
  if (actual !== origin && !isEmptyTab) {
    throw new Error(location.protocol === "chrome-error:" ? "the page did not load" : pageChanged);
  }

  /** This lasts from call to call. The page's own scripts have another global object, and cannot see it. */
  const state = /** @type {{held?: () => void, changes?: object[], observer?: MutationObserver}} */ (globalThis);
  // These bound the memory that a page which changes without end can take.
  const maxChanges = 1000;
  const maxChangeText = 200;

  /**
   * Yields every element, including those in open shadow roots.
   * @param {Document | ShadowRoot} root
   * @returns {Generator<Element>}
   */
  function* descendants(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* descendants(element.shadowRoot);
    }
  }

  /**
   * Works like querySelectorAll, but also looks into open shadow roots.
   * @param {string} selector
   */
  function queryAll(selector) {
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
  const oneLine = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  /** @param {Element} element */
  const isField = (element) =>
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement;

  /** @param {Element} element */
  function textOf(element) {
    if (isField(element)) return ["password", "hidden"].includes(element.type) ? "" : element.value;
    const own = element instanceof HTMLElement ? element.innerText : element.textContent;
    return (own || element.shadowRoot?.textContent || "").trim();
  }

  /**
   * Returns a short selector that is likely to find the element again.
   * @param {Element} element
   */
  function selectorOf(element) {
    if (element.id) return `#${CSS.escape(element.id)}`;
    for (const attribute of ["data-testid", "name", "aria-label", "placeholder"]) {
      const content = element.getAttribute(attribute);
      if (content) return `${element.localName}[${attribute}='${content.replace(/['\\]/g, "\\$&")}']`;
    }
    return element.localName + [...element.classList].slice(0, 2).map((word) => `.${CSS.escape(word)}`).join("");
  }

  /**
   * Returns the first visible element that matches, after scrolling it into view.
   * @param {string} selector
   */
  function findAndReveal(selector) {
    const element = queryAll(selector).find(isVisible);
    if (!element) throw new Error(`no visible element matches ${JSON.stringify(selector)}`);
    element.scrollIntoView({ block: "center", behavior: "instant" });
    return element;
  }

  /**
   * Calls act, but holds back any form that it submits, since a submission needs the person's yes.
   * Returns "held" if there was one, which `release` then submits.
   * @param {Element} element
   * @param {() => void} act
   */
  function holdingSubmit(element, act) {
    /** @param {Event} event */
    function hold(event) {
      const form = event.target;
      if (!(form instanceof HTMLFormElement) || !(event instanceof SubmitEvent)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      state.held = () => HTMLFormElement.prototype.requestSubmit.call(form, event.submitter);
    }
    state.held = undefined;
    const roots = [window, element.getRootNode()];
    for (const root of roots) root.addEventListener("submit", hold, true);
    try {
      act();
    } finally {
      for (const root of roots) root.removeEventListener("submit", hold, true);
    }
    return state.held ? "held" : "done";
  }

  const userEvent = { bubbles: true, cancelable: true, composed: true };

  /**
   * Sends the events of a real click in their order, since some pages listen to only one of them.
   * @param {Element} element
   */
  function dispatchClick(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const mouse = { ...userEvent, view: window, detail: 1, clientX: x + width / 2, clientY: y + height / 2 };
    const pointer = { ...mouse, pointerType: "mouse", isPrimary: true };
    element.dispatchEvent(new PointerEvent("pointerdown", { ...pointer, buttons: 1 }));
    const mayFocus = element.dispatchEvent(new MouseEvent("mousedown", { ...mouse, buttons: 1 }));
    if (mayFocus && element instanceof HTMLElement) element.focus();
    element.dispatchEvent(new PointerEvent("pointerup", pointer));
    element.dispatchEvent(new MouseEvent("mouseup", mouse));
    element.dispatchEvent(new PointerEvent("click", pointer));
  }

  /**
   * @param {Element} element
   * @param {string} text
   */
  function fill(element, text) {
    const takesText = element instanceof HTMLSelectElement || element.matches(":read-write");
    if (!takesText || !(element instanceof HTMLElement)) {
      throw new Error(`the element is ${selectorOf(element)}, which takes no text`);
    }
    element.focus();
    if (element instanceof HTMLSelectElement) {
      const option = [...element.options].find(({ value, label }) => value === text || oneLine(label) === text);
      if (!option) throw new Error("the list has no such option");
      option.selected = true;
    } else if (element instanceof HTMLInputElement && /date|time|month|week/.test(element.type)) {
      element.value = text;
    } else {
      // Frameworks notice these commands as they would keys, while they miss an assignment to value.
      document.execCommand("selectAll");
      document.execCommand(text ? "insertText" : "delete", false, text);
      element.dispatchEvent(new Event("change", { bubbles: true }));
      return;
    }
    for (const type of ["input", "change"]) {
      element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    }
  }

  /** @param {Element} element */
  function pressEnter(element) {
    const key = { ...userEvent, key: "Enter", code: "Enter", keyCode: 13, which: 13 };
    const notPrevented =
      element.dispatchEvent(new KeyboardEvent("keydown", key)) &&
      element.dispatchEvent(new KeyboardEvent("keypress", key));
    // A synthetic key has no default action, so the form is submitted here as the browser would do it.
    if (notPrevented && element instanceof HTMLInputElement && element.form) {
      const button = [...element.form.querySelectorAll("button, input")].find(isSubmitButton);
      if (button) dispatchClick(button);
      else HTMLFormElement.prototype.requestSubmit.call(element.form);
    }
    element.dispatchEvent(new KeyboardEvent("keyup", key));
  }

  /** @param {Element} element */
  function isSubmitButton(element) {
    const control = element.closest("button, input") ?? element.closest("label")?.control;
    if (!(control instanceof HTMLButtonElement || control instanceof HTMLInputElement)) return false;
    return control.form !== null && ["submit", "image"].includes(control.type);
  }

  /** @param {MutationRecord[]} records */
  function recordMutations(records) {
    /**
     * @param {string} change
     * @param {Node} node
     * @param {string | null} text
     */
    function addChange(change, node, text) {
      const element = node instanceof Element ? node : node.parentElement;
      const selector = element ? selectorOf(element) : "";
      state.changes?.push({ change, selector, text: oneLine(text).slice(0, maxChangeText) });
    }
    for (const { target, addedNodes, removedNodes, attributeName, type } of records) {
      if (attributeName && target instanceof Element) {
        // The attribute "value" may hold a password, so only its name is given.
        const content = attributeName === "value" ? "" : `=${target.getAttribute(attributeName) ?? ""}`;
        addChange("attribute", target, attributeName + content);
      } else if (type === "characterData") {
        addChange("text", target, target.textContent);
      }
      for (const node of removedNodes) {
        if (node instanceof Element) addChange("removed", node, node.textContent);
      }
      for (const node of addedNodes) {
        if (node instanceof Element) addChange("added", node, node.textContent);
        else if (oneLine(node.textContent)) addChange("text", target, node.textContent);
      }
    }
    state.changes = state.changes?.slice(-maxChanges);
  }

  /** @param {Element} element */
  function describeControl(element) {
    const label = isField(element)
      ? (element.labels?.[0]?.innerText ?? element.getAttribute("placeholder"))
      : textOf(element);
    const kind = isField(element) ? element.type : element.getAttribute("role") ?? element.localName;
    return `${selectorOf(element)} (${kind}${element.matches(":disabled") ? ", disabled" : ""}) ${oneLine(label)}`;
  }

  /** @type {Record<string, (...args: never[]) => unknown>} */
  const functions = {
    title: () => document.title,
    // This resolves once the page has done the work that it has already queued.
    pause: () => new Promise((resolve) => setTimeout(resolve)),
    /** @param {string} selector */
    visible: (selector) => (queryAll(selector).some(isVisible) ? [true] : []),
    /** @param {string} selector */
    texts: (selector) => queryAll(selector).map(textOf),
    links: () => queryAll("a[href]")
      .filter((link) => link instanceof HTMLAnchorElement)
      .map((link) => ({ text: oneLine(textOf(link)), url: link.href })),
    /** @param {string} selector */
    query: (selector) => queryAll(selector).map((element) => ({
      selector: selectorOf(element),
      tag: element.localName,
      text: textOf(element),
      visible: isVisible(element),
      attributes: Object.fromEntries([...element.attributes]
        .filter(({ name }) => name !== "value" || !isField(element))
        .map(({ name, value }) => [name, value])),
    })),
    /**
     * @param {string} selector
     * @param {string[]} named
     */
    styles: (selector, named) => queryAll(selector).map((element) => {
      const common = [
        "display", "position", "width", "height", "margin", "padding",
        "color", "background-color", "font-size", "opacity", "z-index",
      ];
      const style = getComputedStyle(element);
      const properties = (named.length ? named : common).map((name) => [name, style.getPropertyValue(name)]);
      return { selector: selectorOf(element), ...Object.fromEntries(properties) };
    }),
    dom() {
      const root = document.documentElement;
      // Only getHTML includes shadow roots, and it leaves out the element's own tags.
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
      const observer = (state.observer ??= new MutationObserver(recordMutations));
      recordMutations(observer.takeRecords());
      for (const root of [document, ...shadowRoots()]) {
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      }
      const changes = state.changes ?? [];
      state.changes = [];
      return changes;
    },
    // This lists pairs of a part of the summary and a line for it.
    outline() {
      /**
       * @param {string} part
       * @param {string} selector
       * @param {(element: Element) => string} describe
       */
      const listPart = (part, selector, describe) =>
        queryAll(selector).filter(isVisible).map((element) => [part, describe(element)]);
      /** @param {Element} element */
      function describeText(element) {
        const pieces = [...element.childNodes].map((node) => (node instanceof Text ? node.data : " "));
        const ownText = oneLine(pieces.join(""));
        return ownText && `${selectorOf(element)}: ${ownText}`;
      }
      const described = "h1, h2, h3, a, button, label, option, textarea";
      return [
        ["Page", `${document.title} ${location.href}`],
        ...listPart("Headings", "h1, h2, h3", (heading) => `${heading.localName} ${oneLine(textOf(heading))}`),
        ...listPart("Controls", "button, input, select, textarea, [role=button], [contenteditable]", describeControl),
        ...listPart("Links", "a[href]", (link) => `${oneLine(textOf(link))} → ${link.getAttribute("href") ?? ""}`),
        ...listPart("Text", `:not(${described})`, describeText).filter(([, text]) => text),
      ];
    },

    /** @param {string} selector */
    click(selector) {
      const element = findAndReveal(selector);
      if (element.closest("button:disabled, input:disabled, select:disabled")) {
        throw new Error(`${selectorOf(element)} is disabled`);
      }
      if (!isSubmitButton(element)) return holdingSubmit(element, () => dispatchClick(element));
      // The whole click is held, since the page's own handler may send the form without a submit event.
      state.held = () => dispatchClick(element);
      return "held";
    },
    /**
     * @param {string} selector
     * @param {string} text
     * @param {boolean} enter
     */
    type(selector, text, enter) {
      const element = findAndReveal(selector);
      const outcome = holdingSubmit(element, () => fill(element, text));
      if (!enter || outcome === "held") return outcome;
      if (!element.closest("form")) return holdingSubmit(element, () => pressEnter(element));
      state.held = () => pressEnter(element);
      return "held";
    },
    /** @param {string} selector */
    isSecret: (selector) => findAndReveal(selector)
      .matches("[type=password], [autocomplete*=password], [autocomplete^=cc-], [autocomplete=one-time-code]"),
    release() {
      const { held } = state;
      if (!held) throw new Error(pageChanged);
      state.held = undefined;
      held();
    },
    /** @param {string} selector */
    reveal: (selector) => void findAndReveal(selector),
    /** @param {string} how */
    scroll(how) {
      const whole = document.documentElement.scrollHeight;
      const screenful = 0.9 * innerHeight; // A little stays in view, as it does with Page Down.
      const top = { top: -whole, bottom: whole, up: -screenful, down: screenful }[how] ?? Number(how);
      scrollBy({ top, behavior: "instant" });
    },
  };
  return JSON.stringify((await functions[name]?.(...args)) ?? null);
}
