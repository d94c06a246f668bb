<?php
$conf['title'] = 'Harbour wiki';
$conf['savedir'] = getenv('APP_DATA') . '/data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['disableactions'] = 'register,resendpwd';
// Flows run side by side, and one that only previews a page must not lock it.
$conf['locktime'] = 0;
// No update check, no name look-ups and no mailed passwords: nothing may leave the machine.
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['autopasswd'] = 0;
