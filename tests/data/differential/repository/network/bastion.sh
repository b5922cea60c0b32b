#!/bin/sh
systemctl enable --now sshd
