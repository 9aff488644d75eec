// What only the THUG2 demo has. THUG1 would stop at each of these scripts.

ACCENT_RGBA = [125 60 15 128]
GREETING = "Running as THUG2"

// A missing function is reported once and counts as false.
script init_light_manager
    begin
        SetLightIntensity 1.0
    repeat 3
endscript

script init_environment
    if CheckEyeToyPresent
        Change GREETING = "Smile for the camera"
    endif
endscript

script network_driver_startup
    IsNgc
endscript

// A script wins over the native of the same name.
script IsNgc
    printf "no network in the demo"
endscript
