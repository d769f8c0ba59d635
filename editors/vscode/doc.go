// Package vscode holds the test of the VS Code extension, which is written in TypeScript.
package vscode
