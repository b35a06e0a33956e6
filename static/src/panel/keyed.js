/** Keeps one view for each item of a list. A view that stays is not moved, so focus and selection survive. */

/**
 * @template {{ key: string | number }} Item
 * @template {{ element: Element, dispose?(): void }} ItemView
 */
export class KeyedViews {
  /** @type {Map<string | number, ItemView>} */
  #views = new Map();
  #parent;

  /** @param {Element} parent It holds the views' elements, and nothing else. */
  constructor(parent) {
    this.#parent = parent;
  }

  /**
   * Returns the views, in the order of the items.
   * @param {Item[]} items
   * @param {(item: Item) => ItemView} create
   */
  match(items, create) {
    const keys = new Set(items.map(({ key }) => key));
    for (const key of this.#views.keys()) if (!keys.has(key)) this.#remove(key);
    let next = this.#parent.firstElementChild;
    return items.map((item) => {
      const view = this.#views.get(item.key) ?? create(item);
      this.#views.set(item.key, view);
      if (view.element === next) next = next.nextElementSibling;
      else this.#parent.insertBefore(view.element, next);
      return view;
    });
  }

  values() {
    return this.#views.values();
  }

  clear() {
    for (const key of this.#views.keys()) this.#remove(key);
  }

  /** @param {string | number} key */
  #remove(key) {
    const view = this.#views.get(key);
    this.#views.delete(key);
    view?.dispose?.();
    view?.element.remove();
  }
}
