# Completion of gpucrypt, for bash.

# Sets commands, and for one of them what its operands and the values of its flags may be.
_gpucrypt_describe() {
    local command=$1
    # BEGIN FLAGS, written by scripts/update-flags
    commands+=(enc)
    [[ $command != enc ]] || operands=:files flags=(
        [-CIPHER]=''
        [-list]=''
        [-ciphers]=''
        [-e]=''
        [-d]=''
        [-nopad]=''
        [-bitsliced]=''
        [-none]=''
        [-in]=':files'
        [-out]=':files'
        [-sync]=''
        [-nosync]=''
        [-offset]=':nothing'
        [-length]=':nothing'
        [-outdir]=':directories'
        [-suffix]=':nothing'
        [-files-from]=':files'
        [-null-list]=''
        [-skip-existing]=''
        [-pass]=':nothing'
        [-k]=':nothing'
        [-kfile]=':files'
        [-pbkdf2]=''
        [-iter]=':nothing'
        [-md]=':nothing'
        [-salt]=''
        [-nosalt]=''
        [-saltlen]=':nothing'
        [-S]=':nothing'
        [-header]=''
        [-K]=':nothing'
        [-iv]=':nothing'
        [-p]=''
        [-P]=''
        [-a]=''
        [-base64]=''
        [-A]=''
        [-z]=''
        [-backend]='auto cpu cuda opencl'
        [-device]=':nothing'
        [-threads]=':nothing'
        [-pipeline]='auto sequential queue mmap'
        [-bufsize]=':nothing'
        [-v]=''
        [-progress]=''
        [-quiet]=''
        [-debug]=''
        [-writerand]=':files'
        [-skeyopt]=':nothing'
        [-skeymgmt]=':nothing'
        [-skeyuri]=':nothing'
        [-storepass]=':nothing'
        [-rand]=':nothing'
        [-engine]=':nothing'
        [-provider]=':nothing'
        [-provider-path]=':nothing'
        [-provparam]=':nothing'
        [-propquery]=':nothing'
    )
    commands+=(seal)
    [[ $command != seal ]] || operands=:files flags=(
        [-r]=':nothing'
        [-R]=':files'
        [-a]=''
        [-in]=':files'
        [-out]=':files'
        [-sync]=''
        [-nosync]=''
        [-outdir]=':directories'
        [-suffix]=':nothing'
        [-files-from]=':files'
        [-null-list]=''
        [-skip-existing]=''
        [-pass]=':nothing'
        [-k]=':nothing'
        [-kfile]=':files'
        [-backend]='auto cpu cuda opencl'
        [-device]=':nothing'
        [-threads]=':nothing'
        [-pipeline]='auto sequential queue mmap'
        [-bufsize]=':nothing'
        [-v]=''
        [-progress]=''
        [-quiet]=''
    )
    commands+=(open)
    [[ $command != open ]] || operands=:files flags=(
        [-i]=':files'
        [-check]=''
        [-in]=':files'
        [-out]=':files'
        [-sync]=''
        [-nosync]=''
        [-offset]=':nothing'
        [-length]=':nothing'
        [-outdir]=':directories'
        [-suffix]=':nothing'
        [-files-from]=':files'
        [-null-list]=''
        [-skip-existing]=''
        [-pass]=':nothing'
        [-k]=':nothing'
        [-kfile]=':files'
        [-backend]='auto cpu cuda opencl'
        [-device]=':nothing'
        [-threads]=':nothing'
        [-pipeline]='auto sequential queue mmap'
        [-bufsize]=':nothing'
        [-v]=''
        [-progress]=''
        [-quiet]=''
    )
    commands+=(keygen)
    [[ $command != keygen ]] || operands=:files flags=(
        [-y]=''
        [-in]=':files'
        [-out]=':files'
        [-sync]=''
        [-nosync]=''
        [-pass]=':nothing'
        [-k]=':nothing'
        [-kfile]=':files'
    )
    commands+=(inspect)
    [[ $command != inspect ]] || operands=:files flags=(
        [-in]=':files'
    )
    commands+=(rand)
    [[ $command != rand ]] || operands=:nothing flags=(
        [-hex]=''
        [-base64]=''
        [-seed]=':nothing'
        [-out]=':files'
        [-sync]=''
        [-nosync]=''
        [-backend]='auto cpu cuda opencl'
        [-device]=':nothing'
        [-threads]=':nothing'
        [-pipeline]='auto sequential queue mmap'
        [-bufsize]=':nothing'
        [-v]=''
        [-progress]=''
        [-quiet]=''
        [-rand]=':nothing'
        [-engine]=':nothing'
        [-provider]=':nothing'
        [-provider-path]=':nothing'
        [-provparam]=':nothing'
        [-propquery]=':nothing'
    )
    commands+=(devices)
    [[ $command != devices ]] || operands=:nothing flags=(
    )
    commands+=(speed)
    [[ $command != speed ]] || operands=:ciphers flags=(
        [-d]=''
        [-bitsliced]=''
        [-size]=':nothing'
        [-backend]='auto cpu cuda opencl'
        [-device]=':nothing'
        [-threads]=':nothing'
    )
    commands+=(version)
    [[ $command != version ]] || operands=:nothing flags=(
    )
    commands+=(help)
    [[ $command != help ]] || operands=:commands flags=(
    )
    # END FLAGS
}

# _gpucrypt_ciphers PREFIX
_gpucrypt_ciphers() {
    gpucrypt enc -list 2>/dev/null | tr -s ' ' '\n' | sed -n "s/^-/$1/p"
}

_gpucrypt() {
    local word=$2 previous=$3 operands='' offer commands=()
    local -A flags=()

    _gpucrypt_describe "${COMP_WORDS[1]}"
    [[ $operands ]] || { commands=() && _gpucrypt_describe enc; } # base64, or a cipher's name

    if ((COMP_CWORD == 1)); then
        offer=:commands
    elif [[ $previous == -* && ${flags[$previous]:-} ]]; then
        offer=${flags[$previous]}
    elif [[ $word == -* ]]; then
        offer=" ${!flags[*]} -help"
        [[ $offer != *" -CIPHER "* ]] || offer="${offer/ -CIPHER / } $(_gpucrypt_ciphers -)"
    else
        offer=$operands
    fi

    COMPREPLY=()
    case $offer in
    :nothing) ;;
    :files) compopt -o default ;;
    :directories) compopt -o dirnames ;;
    :ciphers) mapfile -t COMPREPLY < <(compgen -W "$(_gpucrypt_ciphers '')" -- "$word") ;;
    :commands) mapfile -t COMPREPLY < <(compgen -W "${commands[*]}" -- "$word") ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word") ;;
    esac
}

complete -F _gpucrypt gpucrypt
