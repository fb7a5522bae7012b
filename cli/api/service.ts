import type { Service } from '../daemon/daemon.ts';

export const apiService: Service = () => undefined;
