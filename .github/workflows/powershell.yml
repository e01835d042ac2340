# Lints the installer for Windows. PSScriptAnalyzer comes with GitHub's runners.
name: powershell

on:
  push:
    paths: ["**.ps1", .github/workflows/powershell.yml]
  pull_request:
    paths: ["**.ps1", .github/workflows/powershell.yml]

permissions:
  contents: read

jobs:
  lint:
    runs-on: windows-2025
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Lint the scripts, and check that Windows PowerShell 5.1 has their syntax
        shell: pwsh
        run: |
          $settings = @{
            Severity = 'ParseError', 'Error', 'Warning'
            # The installer talks to a person, from functions that return values too.
            ExcludeRules = @('PSAvoidUsingWriteHost')
            Rules = @{ PSUseCompatibleSyntax = @{ Enable = $true; TargetVersions = '5.1', '7.0' } }
          }
          Invoke-ScriptAnalyzer -Path . -Recurse -Settings $settings -EnableExit
