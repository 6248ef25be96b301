/** The platform's class of this name, where the project has types for it. */
export type Platform<Name extends string, Otherwise = unknown> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;
