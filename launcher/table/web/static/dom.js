// Views are plain objects, drawn by changing the page in place: an update from another phone must not
// swallow a tap or the text being typed. Strings only ever become text nodes, so names stay text.

// h("p.warn", {role: "alert"}, "Jammed!"). Children that are false or null keep their place, empty.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const props = rest[0]?.constructor === Object && !rest[0].tag ? rest.shift() : {};
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || false }, children: rest };
}

export function draw(parent, ...views) {
  const flat = views.flat(Infinity);
  flat.forEach((view, place) => {
    const kind = view?.tag ? `${view.tag} ${view.props.key ?? ""}` : "text";
    let node = parent.childNodes[place];
    if (node?.kind !== kind) {
      const fresh = view?.tag ? document.createElement(view.tag) : document.createTextNode("");
      fresh.kind = kind;
      node ? node.replaceWith(fresh) : parent.append(fresh);
      node = fresh;
    }
    if (view?.tag) return update(node, view);
    const text = view === false ? "" : String(view ?? "");
    if (node.data !== text) node.data = text;
  });
  while (parent.childNodes.length > flat.length) parent.lastChild.remove();
}

function update(node, { props, children }) {
  for (const name of Object.keys({ ...node.props, ...props })) {
    const value = props[name] ?? false;
    if (name === "value") {
      if (node.value !== props.value) node.value = props.value;
    } else if (name === "key" || value === node.props?.[name]) continue;
    else if (name.startsWith("on")) node[name] = value || null;
    else if (name === "style") node.style.cssText = value || "";
    else if (value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.props = props;
  draw(node, children);
}

export const part = (id) => document.getElementById(id);
