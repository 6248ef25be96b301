export * from "firecrest/ort";
export { default } from "firecrest/ort";
