// Mapping and filtering objects. Runs in Node and in a page.

/**
 * @template From, To
 * @param {Readonly<Record<string, From>>} record
 * @param {(value: From) => To} convert
 */
export function mapValues(record, convert) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}

/**
 * @template Value
 * @param {Readonly<Record<string, Value>>} record
 * @param {(name: string) => boolean} isKept
 */
export function filterNames(record, isKept) {
  return Object.fromEntries(Object.entries(record).filter(([name]) => isKept(name)));
}
