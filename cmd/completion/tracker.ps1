# Load with: tracker completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName tracker -ScriptBlock {
    param($word, $line)
    $asked = @($line.CommandElements | Select-Object -Skip 1 | ForEach-Object { $_.ToString() } | Where-Object { $_ -ne $word })
    if ($word.StartsWith('-')) { $asked += '-' }
    tracker @asked --generate-bash-completion | Where-Object { $_.StartsWith($word) }
}
