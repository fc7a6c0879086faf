<?xml version="1.0" encoding="UTF-8"?>
<!-- Desktops know no type for PLY or FBX files, and offer no thumbnail without one. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ply">
    <comment>Stanford PLY model</comment>
    <magic priority="60">
      <match type="string" offset="0" value="ply\nformat "/>
      <match type="string" offset="0" value="ply\r\nformat "/>
    </magic>
    <glob pattern="*.ply"/>
  </mime-type>
<mime-type type="application/x-fbx">
    <comment>FBX model</comment>
    <glob pattern="*.fbx"/>
  </mime-type>
</mime-info>
