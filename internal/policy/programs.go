package policy

import (
	"path"
	"slices"
	"strings"
)

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, list) })
}

// hasShort reports whether one of the letters is among the short options, alone or in a cluster.
func hasShort(words []string, letters string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, letters)
	})
}

func dangerous(words []string) bool {
	program, args := strings.ToLower(path.Base(words[0])), words[1:]
	switch {
	case strings.Contains(words[0], unknown), strings.HasPrefix(program, "mkfs"):
		return true
	case oneOf(program, "sudo sudoedit doas su pkexec run0 rm unlink shred truncate dd remove-item del eval reboot shutdown kill pkill killall"):
		return true
	case oneOf(program, "sh bash zsh dash ksh fish pwsh"):
		return hasShort(args, "cC")
	case program == "ln":
		return hasShort(args, "f")
	case program == "find":
		return hasAny(args, "-delete")
	case program == "git":
		return discardsWork(args)
	}
	return false
}

func discardsWork(args []string) bool {
	forced := hasShort(args, "f") || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--force") })
	for i, subcommand := range args {
		rest := args[i+1:]
		switch subcommand {
		case "push":
			return forced || hasAny(rest, "--delete -d --mirror --prune") ||
				slices.ContainsFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, ":") })
		case "reset":
			return hasAny(rest, "--hard")
		case "clean", "rm":
			return true
		case "restore":
			return !hasAny(rest, "--staged -S") || hasAny(rest, "--worktree -W")
		case "checkout", "switch":
			return forced || hasAny(rest, "-- . -B -C --discard-changes")
		case "branch":
			return forced || hasShort(rest, "DM")
		case "stash":
			return hasAny(rest, "drop clear")
		case "commit", "log", "add":
			return false
		}
	}
	return false
}

func installs(words []string) bool {
	program, args := strings.TrimRight(path.Base(words[0]), "0123456789."), words[1:]
	switch {
	case oneOf(program, "npx pnpx bunx uvx"), program == "yarn" && len(args) == 0:
		return true
	case oneOf(program, "pacman yay paru rpm dpkg nix-env"):
		return hasShort(args, "SUi") || hasAny(args, "--install")
	case program == "make":
		return hasAny(args, "install")
	case program == "go":
		return hasAny(args, "get install tidy download")
	case oneOf(program, "npm pnpm yarn bun deno pip pipx pipenv poetry pdm uv python py conda mamba micromamba cargo rustup gem bundle "+
		"composer apt apt-get aptitude dnf yum zypper apk brew port snap flatpak nix winget choco scoop dotnet nvm pyenv mise asdf"):
		return hasAny(args, "install reinstall i in add ci update upgrade sync require dlx")
	}
	return oneOf(strings.ToLower(program), "install-module install-package")
}
