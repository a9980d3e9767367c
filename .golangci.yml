version: "2"

run:
  allow-parallel-runners: true

linters:
  enable: [bodyclose, depguard, errorlint, nolintlint, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point down the layers and never up.
    depguard:
      rules:
        runner-layer:
          files: ["**/pkg/runner/**", "**/pkg/each/**"]
          list-mode: lax
          deny: [{pkg: hermes/cmd, desc: it is in a higher layer}]
        learn-layer:
          files: ["**/pkg/learn/**", "**/pkg/cron/**", "**/pkg/relay/**", "**/pkg/migrate/**", "**/pkg/peer/**", "**/pkg/replica/**", "**/pkg/profile/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/learn, hermes/pkg/cron, hermes/pkg/relay, hermes/pkg/migrate, hermes/pkg/peer, hermes/pkg/replica, hermes/pkg/profile, hermes/pkg/tool, hermes/pkg/prompt$, hermes/pkg/agent, hermes/pkg/snapshot, hermes/pkg/policy, hermes/pkg/shell, hermes/pkg/search, hermes/pkg/web, hermes/pkg/mcp, hermes/pkg/outside, hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        tool-layer:
          files: ["**/pkg/tool/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/tool, hermes/pkg/prompt$, hermes/pkg/agent, hermes/pkg/snapshot, hermes/pkg/policy, hermes/pkg/shell, hermes/pkg/search, hermes/pkg/web, hermes/pkg/mcp, hermes/pkg/outside, hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        prompt-layer:
          files: ["**/pkg/prompt/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/prompt$, hermes/pkg/agent, hermes/pkg/snapshot, hermes/pkg/policy, hermes/pkg/shell, hermes/pkg/search, hermes/pkg/web, hermes/pkg/mcp, hermes/pkg/outside, hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        agent-layer:
          files: ["**/pkg/agent/**", "**/pkg/internal/rule/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/agent, hermes/pkg/snapshot, hermes/pkg/policy, hermes/pkg/shell, hermes/pkg/search, hermes/pkg/web, hermes/pkg/mcp, hermes/pkg/outside, hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        policy-layer:
          files: ["**/pkg/snapshot/**", "**/pkg/policy/**", "**/pkg/shell/**", "**/pkg/search/**", "**/pkg/web/**", "**/pkg/mcp/**", "**/pkg/outside/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/snapshot, hermes/pkg/policy, hermes/pkg/shell, hermes/pkg/search, hermes/pkg/web, hermes/pkg/mcp, hermes/pkg/outside, hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share, hermes/contrib/sshtest]
        memory-layer:
          files: ["**/pkg/memory/**", "**/pkg/skill/**", "**/pkg/job/**", "**/pkg/role/**", "**/pkg/promptfile/**", "**/pkg/session/**", "**/pkg/internal/outcome/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/memory, hermes/pkg/skill, hermes/pkg/job, hermes/pkg/role, hermes/pkg/promptfile, hermes/pkg/session, hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        journal-layer:
          files: ["**/pkg/journal/**", "**/pkg/llm/**", "**/pkg/schedule/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/journal, hermes/pkg/llm, hermes/pkg/schedule, hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        run-layer:
          files: ["**/pkg/run/**", "**/pkg/internal/backlog/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/run$, hermes/pkg/run/, hermes/pkg/llm$, hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        home-layer:
          files: ["**/pkg/home/**", "**/pkg/internal/original/**", "**/pkg/internal/agentfile/**", "**/pkg/internal/variables/**", "**/pkg/internal/toolname/**", "**/pkg/internal/project/**", "**/pkg/internal/gitignore/**", "**/pkg/internal/knowledge/**", "**/pkg/internal/login/**", "**/pkg/internal/launchd/**", "**/pkg/internal/sweep/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/home, hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        internal-layer:
          files: ["**/pkg/internal/**", "!**/pkg/internal/original/**", "!**/pkg/internal/agentfile/**", "!**/pkg/internal/variables/**", "!**/pkg/internal/toolname/**", "!**/pkg/internal/project/**", "!**/pkg/internal/gitignore/**", "!**/pkg/internal/knowledge/**", "!**/pkg/internal/login/**", "!**/pkg/internal/outcome/**", "!**/pkg/internal/backlog/**", "!**/pkg/internal/rule/**", "!**/pkg/internal/launchd/**", "!**/pkg/internal/sweep/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/internal, hermes/pkg/exit, hermes/share]
        exit-layer:
          files: ["**/pkg/exit/**"]
          list-mode: lax
          deny: [{pkg: hermes/, desc: it is in a higher layer}]
          allow: [hermes/pkg/exit, hermes/share]
