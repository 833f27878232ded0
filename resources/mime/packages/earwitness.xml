<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-earwitness">
    <comment>Earwitness project</comment>
    <glob pattern="*.earwitness"/>
  </mime-type>
  <mime-type type="application/x-earwitness-log">
    <comment>Part of an open Earwitness project</comment>
    <glob pattern="*.earwitness-wal"/>
    <glob pattern="*.earwitness-shm"/>
  </mime-type>
</mime-info>
