import type { GoogleAuth } from "google-auth-library";
import { fetch } from "undici";
import { type ModelSettings, VARIABLE_REFERENCE } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { keyVariable, secretVariables, splitModel } from "./keys.js";
import { dispatcherFor } from "./proxy.js";
import { awsRegion, ROUTES } from "./routes.js";

/** A shorter secret is also part of ordinary words, so it is hidden only where it stands alone. */
const DISTINCT_SECRET_CHARACTERS = 8;

type Headers = Record<string, string>;
type Unsigned = { method: string; url: URL; headers: Headers; body?: string };
type AwsIdentity = { accessKeyId: string; secretAccessKey: string; sessionToken?: string };

/** The only holder of a model's secrets. It puts them into requests, and takes them out of text. */
export class Credentials {
  private readonly secrets = new Set<string>();
  private readonly keyVariable: string | undefined;
  private awsChain: (() => Promise<AwsIdentity>) | undefined;
  private google: GoogleAuth | undefined;

  constructor(
    private readonly settings: ModelSettings,
    private readonly environment: Environment,
  ) {
    const { provider } = splitModel(settings.model);
    const hasBedrockKey = provider === "bedrock" && environment.AWS_BEARER_TOKEN_BEDROCK;
    this.keyVariable =
      keyVariable(settings) ?? (hasBedrockKey ? "AWS_BEARER_TOKEN_BEDROCK" : undefined);
    for (const name of secretVariables(settings)) this.keep(environment[name]);
  }

  /** What to do about a 401. */
  get advice(): string {
    const { keyVariable: name, awsChain, google } = this;
    if (awsChain || google) return "check this machine's credentials for the cloud";
    if (!name) return "set apiKeyEnv to the variable that holds the key";
    return this.environment[name] ? `check the key in ${name}` : `${name} is not set`;
  }

  /** All the headers to send. The configured ones replace any other of their name. */
  async authorize(request: Unsigned): Promise<Headers> {
    const { provider } = splitModel(this.settings.model);
    const configured = Object.entries(this.settings.headers ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      value.replace(VARIABLE_REFERENCE, (_, variable: string) => this.secretIn(variable)),
    ]);
    const headers = { ...request.headers, ...this.keyHeaders(), ...Object.fromEntries(configured) };
    if (this.keyVariable || headers.authorization) return headers;
    if (provider === "bedrock") return this.signForAws({ ...request, headers });
    if (provider === "vertex") return { ...(await this.googleHeaders(request.url)), ...headers };
    return headers;
  }

  hideIn(text: string): string {
    return [...this.secrets].reduce((shown, secret) => {
      if (secret.length >= DISTINCT_SECRET_CHARACTERS) return shown.replaceAll(secret, "[key]");
      const literal = secret.replace(/\W/g, "\\$&");
      return shown.replace(new RegExp(`(?<!\\w)${literal}(?!\\w)`, "g"), "[key]");
    }, text);
  }

  private keyHeaders(): Headers {
    const key = this.keyVariable && this.secretIn(this.keyVariable);
    if (!key) return {};
    const { keyHeader } = ROUTES[splitModel(this.settings.model).provider];
    return keyHeader && !this.settings.bearer
      ? { [keyHeader]: key }
      : { authorization: `Bearer ${key}` };
  }

  private secretIn(variable: string): string {
    const value = this.keep(this.environment[variable]);
    if (/[^ -~]/.test(value)) throw new Error(`the key in ${variable} is not one line of ASCII`);
    return value;
  }

  private keep(secret: string | undefined): string {
    const trimmed = secret?.trim() ?? "";
    if (trimmed) this.secrets.add(trimmed);
    return trimmed;
  }

  private async signForAws({ url, ...request }: Unsigned): Promise<Headers> {
    const { AwsV4Signer } = await import("aws4fetch");
    const { accessKeyId, secretAccessKey, sessionToken } = await this.awsIdentity();
    const signed = await new AwsV4Signer({
      ...request,
      url: url.href,
      service: "bedrock",
      region: awsRegion(this.settings),
      // AWS quotes the signed headers when it refuses a signature.
      accessKeyId: this.keep(accessKeyId),
      secretAccessKey: this.keep(secretAccessKey),
      sessionToken: this.keep(sessionToken) || undefined,
    }).sign();
    return Object.fromEntries(signed.headers);
  }

  /** AWS's own chain covers profiles, single sign-on and roles, and renews what expires. */
  private async awsIdentity(): Promise<AwsIdentity> {
    const { environment } = this;
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = environment;
    if (accessKeyId && secretAccessKey) {
      return { accessKeyId, secretAccessKey, sessionToken: environment.AWS_SESSION_TOKEN };
    }
    const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
    this.awsChain ??= defaultProvider({
      profile: environment.AWS_PROFILE || undefined,
      configFilepath: environment.AWS_CONFIG_FILE || undefined,
      filepath: environment.AWS_SHARED_CREDENTIALS_FILE || undefined,
      // The user may log in again while a run is paused.
      ignoreCache: true,
    });
    return this.awsChain();
  }

  /** Google's library keeps a token until shortly before it expires, and then gets another. */
  private async googleHeaders(url: URL): Promise<Headers> {
    const { GoogleAuth } = await import("google-auth-library");
    const throughProxy = (address: URL | string, init: object): Promise<unknown> =>
      fetch(address, { ...init, dispatcher: dispatcherFor(new URL(address), this.environment) });
    this.google ??= new GoogleAuth({
      scopes: "https://www.googleapis.com/auth/cloud-platform",
      projectId: this.settings.project,
      keyFile: this.environment.GOOGLE_APPLICATION_CREDENTIALS || undefined,
      clientOptions: {
        transporterOptions: { fetchImplementation: throughProxy as typeof globalThis.fetch },
      },
    });
    try {
      const headers = Object.fromEntries(await this.google.getRequestHeaders(url));
      this.keep(headers.authorization?.replace(/^Bearer /, ""));
      return headers;
    } catch (error) {
      // It would not read the file again after the user has logged in anew.
      this.google = undefined;
      throw error;
    }
  }
}
