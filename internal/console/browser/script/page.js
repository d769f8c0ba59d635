/* exported inPage */
/**
 * Runs one entry of the table `functions`, at the end of this file, and returns its result as JSON.
 * frames.go sends it to a frame with the files that it uses, as the body of one function.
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

  /**
   * @typedef {{steps: Step[], strict: boolean}} Locator
   * @typedef {{change: string, element: Element | null, text: string}} Change
   */
  /** This lasts from call to call. The page's own scripts have another global object, and cannot see it. */
  const state = /** @type {{held?: () => void, changes?: Change[], observer?: MutationObserver}} */ (globalThis);
  // These bound the memory that a page which changes without end can take.
  const maxChanges = 1000;
  const maxChangeText = 200;
  // More elements than this fit in no part of a summary, and in no error.
  const maxDescribed = 400;

  /**
   * Returns the elements that an action could mean.
   * @param {Locator} locator
   */
  const targetsOf = (locator) => locate(locator.steps, true).filter(isVisible);

  /**
   * Returns the element to act on, after scrolling it into view.
   * @param {Locator} locator
   */
  function findAndReveal(locator) {
    const [element, another] = targetsOf(locator);
    if (!element || (another && locator.strict)) throw new Error(pageChanged);
    element.scrollIntoView({ block: "center", behavior: "instant" });
    return element;
  }

  /**
   * Works like findAndReveal, but takes a label for its field.
   * @param {Locator} locator
   */
  function findField(locator) {
    const element = findAndReveal(locator);
    return isField(element) ? element : (element.closest("label")?.control ?? element);
  }

  /**
   * Calls act, but holds back any form that it submits, since a submission needs the person's yes.
   * Returns "held" if there was one, which `release` then submits.
   * @param {() => void} act
   */
  function holdingSubmit(act) {
    /** @param {Event} event */
    function hold(event) {
      const form = event.target;
      if (!(form instanceof HTMLFormElement) || !(event instanceof SubmitEvent)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      state.held = () => HTMLFormElement.prototype.requestSubmit.call(form, event.submitter);
    }
    state.held = undefined;
    const roots = [window, ...allRoots()];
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
      throw new Error(`the element is ${sketchOf(element)}, which takes no text`);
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
      state.changes?.push({ change, element, text: oneLine(text).slice(0, maxChangeText) });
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
  function kindOf(element) {
    const kind = isField(element) ? element.type : (element.getAttribute("role") ?? element.localName);
    const states = Object.entries({
      checked: "input:checked, [aria-checked=true]",
      selected: "[aria-selected=true]",
      disabled: ":disabled, [aria-disabled=true]",
    });
    return [kind, ...states.filter(([, selector]) => element.matches(selector)).map(([word]) => word)].join(", ");
  }

  /** @param {Element} element */
  const captionOf = (element) => nameOf(element) || shownText(element);

  /** @param {Element} element */
  const describeCandidate = (element) =>
    ({ selector: selectorsOf(element), kind: kindOf(element), name: captionOf(element) });

  /** @type {Record<string, (...args: never[]) => unknown>} */
  const functions = {
    title: () => document.title,
    // This resolves once the page has done the work that it has already queued.
    pause: () => new Promise((resolve) => setTimeout(resolve)),
    /** @param {Locator} locator */
    visible: (locator) => (locate(locator.steps).some(isVisible) ? [true] : []),
    /** @param {Locator} locator */
    countTargets: (locator) => targetsOf(locator).length,
    /** @param {Locator} locator */
    targets: (locator) => targetsOf(locator).slice(0, maxDescribed).map(describeCandidate),
    /** @param {Locator} locator */
    nearMisses: (locator) => nearMisses(locator.steps).slice(0, maxDescribed).map(describeCandidate),
    /** @param {Step[][]} locators */
    findsAny: (locators) => locators.map((steps) => locate(steps).length > 0),
    textInView,
    /** @param {Locator} locator */
    texts: (locator) => locate(locator.steps).map(textOf),
    links: () => queryAll("a[href]")
      .filter((link) => link instanceof HTMLAnchorElement)
      .map((link) => ({ text: oneLine(textOf(link)), url: link.href })),
    /** @param {Locator} locator */
    query: (locator) => locate(locator.steps).map((element) => ({
      selector: selectorsOf(element),
      tag: element.localName,
      text: textOf(element),
      visible: isVisible(element),
      attributes: Object.fromEntries([...element.attributes]
        .filter(({ name }) => name !== "value" || !isField(element))
        .map(({ name, value }) => [name, value])),
    })),
    /**
     * @param {Locator} locator
     * @param {string[]} named
     */
    styles: (locator, named) => locate(locator.steps).map((element) => {
      const common = [
        "display", "position", "width", "height", "margin", "padding",
        "color", "background-color", "font-size", "opacity", "z-index",
      ];
      const style = getComputedStyle(element);
      const properties = (named.length ? named : common).map((name) => [name, style.getPropertyValue(name)]);
      return { selector: selectorsOf(element), ...Object.fromEntries(properties) };
    }),
    dom() {
      const root = document.documentElement;
      // Only getHTML includes shadow roots, and it leaves out the element's own tags.
      const opening = /** @type {Element} */ (root.cloneNode()).outerHTML.replace(/<\/[^<]*$/, "");
      const shadowRoots = allRoots().filter((each) => each instanceof ShadowRoot);
      return `${opening}${root.getHTML({ shadowRoots })}</${root.localName}>`;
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
      for (const root of allRoots()) {
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      }
      const changes = state.changes ?? [];
      state.changes = [];
      return changes.map(({ change, element, text }) => {
        // No selector matches an element that has been removed, so it only gets a description.
        const selector = element && (everyElement().includes(element) ? selectorsOf(element) : sketchOf(element));
        return { change, selector: selector ?? "", text };
      });
    },
    // This lists the lines of the summary. A line's text goes straight after its selector, if it has one.
    outline() {
      /**
       * @param {string} part
       * @param {Element[]} elements
       * @param {(element: Element) => {selector?: string[], text: string}} describe
       */
      const listPart = (part, elements, describe) =>
        elements.map((element, index) => ({ part, ...(index < maxDescribed && describe(element)) }));
      /** @param {string} selector */
      const shown = (selector) => queryAll(selector).filter(isVisible);
      /** @param {Element} element */
      const ownText = (element) =>
        oneLine([...element.childNodes].map((node) => (node instanceof Text ? node.data : " ")).join(""));
      /** @param {Element} heading */
      function describeHeading(heading) {
        const selector = selectorsOf(heading);
        const level = selector[0] === heading.localName ? "" : ` (${heading.localName})`;
        return { selector, text: `${level} ${oneLine(textOf(heading))}` };
      }
      const texts = shown(`:not(h1, h2, h3, a, label, option, ${controlSelector})`).filter(ownText);
      return [
        { part: "Page", text: `${document.title} ${location.href}` },
        ...listPart("Headings", shown("h1, h2, h3"), describeHeading),
        ...listPart("Controls", shown(controlSelector), (control) =>
          ({ selector: selectorsOf(control), text: ` (${kindOf(control)}) ${captionOf(control)}` })),
        ...listPart("Links", shown("a[href]"), (link) =>
          ({ text: `${captionOf(link)} → ${link.getAttribute("href")}` })),
        ...listPart("Text", texts, (element) => ({ selector: selectorsOf(element), text: `: ${ownText(element)}` })),
      ];
    },

    /** @param {Locator} locator */
    click(locator) {
      const element = findAndReveal(locator);
      if (isInside(element, (outer) => outer.matches("button:disabled, input:disabled, select:disabled"))) {
        throw new Error(`${sketchOf(element)} is disabled`);
      }
      if (!isInside(element, isSubmitButton)) return holdingSubmit(() => dispatchClick(element));
      // The whole click is held, since the page's own handler may send the form without a submit event.
      state.held = () => dispatchClick(element);
      return "held";
    },
    /**
     * @param {Locator} locator
     * @param {string} text
     * @param {boolean} enter
     */
    type(locator, text, enter) {
      const element = findField(locator);
      const outcome = holdingSubmit(() => fill(element, text));
      if (!enter || outcome === "held") return outcome;
      if (!element.closest("form")) return holdingSubmit(() => pressEnter(element));
      state.held = () => pressEnter(element);
      return "held";
    },
    /** @param {Locator} locator */
    isSecret: (locator) => isSecretField(findField(locator)),
    release() {
      const { held } = state;
      if (!held) throw new Error(pageChanged);
      state.held = undefined;
      held();
    },
    /** @param {Locator} locator */
    reveal: (locator) => void findAndReveal(locator),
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
