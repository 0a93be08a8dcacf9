#compdef gpucrypt
# Completion of gpucrypt for zsh. `gpucrypt __complete` supplies the candidates.
local -a offers
offers=(${(f)"$(printf '%s\0' "${(@)words[1,CURRENT-1]}" "$PREFIX" | gpucrypt __complete 2>/dev/null)"})
compset -P 1 '-*='
case $offers[1] in
:files) _files ;;
:directories) _files -/ ;;
*) offers=(${offers/$'\t'/:}) && _describe argument offers ;;
esac
