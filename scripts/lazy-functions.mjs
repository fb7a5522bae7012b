// V8 pre-parses every function of a script before it runs any. A hook
// run calls few of them, and a string costs almost nothing to scan. So each outermost function of some size becomes a
// string, evaluated in place at its first call.
import { parse } from 'acorn';

const SMALLEST_CHARS = 160;

export function withLazyFunctions(code) {
  const edits = [];
  visit(parse(code, { ecmaVersion: 'latest', allowHashBang: true }));

  function visit(node, parent) {
    // Class members can use `super` and private names, which do not survive the move.
    if (node.type === 'ClassBody') return;
    if (!node.type.includes('Function')) {
      for (const child of Object.values(node).flat()) if (child?.type) visit(child, node);
    } else if (node.end - node.start >= SMALLEST_CHARS && !node.generator) edits.push([node, stubFor(node, parent)]);
  }

  function stubFor(node, parent) {
    const isMethod = parent.type === 'Property' && (parent.method || parent.kind !== 'init');
    const source = `${isMethod ? `${node.async ? 'async ' : ''}function` : ''}${code.slice(node.start, node.end)}`;
    const body = `{return(__lazy[${edits.length}]??=eval(${JSON.stringify(`(${source})`)})).apply(this,arguments)}`;
    if (isMethod) return `()${body}`;
    return node.type === 'FunctionDeclaration' ? `function ${node.id.name}()${body}` : `(function()${body})`;
  }

  for (const [{ start, end }, stub] of edits.sort(([a], [b]) => b.start - a.start)) {
    code = code.slice(0, start) + stub + code.slice(end);
  }
  // One character outside ASCII would make V8 decode the file, and hold it at two bytes a character.
  const escape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return code.replace('"use strict";', '$&var __lazy=[];').replace(/[\u0080-\uffff]/g, escape);
}
