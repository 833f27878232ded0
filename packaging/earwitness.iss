; The Windows installer, for Inno Setup 6. It needs no administrator. installers.py defines Version and App.

[Setup]
AppId=Earwitness
AppName=Earwitness
AppVersion={#Version}
DefaultDirName={autopf}\Earwitness
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
UninstallDisplayIcon={app}\earwitness-window.exe
SolidCompression=yes

[InstallDelete]
; An older version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#App}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Earwitness"; Filename: "{app}\earwitness-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.earwitness"; ValueType: string; ValueData: "Earwitness.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Earwitness.Project"; ValueType: string; ValueData: "Earwitness project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Earwitness.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\earwitness-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Earwitness.Project\shell\open\command"; ValueType: string; ValueData: """{app}\earwitness-window.exe"" ""%1"""

[Run]
Filename: "{app}\earwitness-window.exe"; Description: "Open Earwitness"; Flags: nowait postinstall skipifsilent
