import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cleanDefinition } from "./clean-definition";
import { cleanEvent } from "./clean-event";
import { createRedactor, defaultRedactor } from "./redact";
import { snapshot } from "./snapshot";

const KEY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6";
const PASSWORD = "Tr0ub4dor9x";
const WORDS = "correcthorsebattery";

const lines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("⏎", "\n"));

/** Whatever stands for `§` here is a secret. */
const CERTAIN_FORMS = lines(String.raw`
login --password §
login --password "§" --verbose
login --password='§'
deploy --client-secret § --force
keytool -storepass § -list
curl -sS -u ada:§ https://example.com
curl -X POST --user "ada:§" https://example.com
curl https://example.com \⏎  -u ada:§
mysql -u root -p§ shop
mysqldump -uroot -p'§' shop
sshpass -p § ssh host
docker login -u ada -p § registry.example.com
echo "§" | docker login -u ada --password-stdin
redis-cli -h cache -a § ping
sqlcmd -S db -U sa -P §
openssl enc -aes-256-cbc -pass pass:§
Command '['mysql', '-u', 'root', '-p§']' returned non-zero exit status 1.
Command '['login', '--password', '§']' timed out
ANY_TOKEN=§ npm publish
export DB_PASS=§
PGPASSWORD=§ psql
MYSQL_PWD='§'
$env:API_KEY = "§"
API_KEY_PROD=§
SECRET_KEY_BASE=§
docker run -e POSTGRES_PASSWORD=§ postgres
java -Dspring.datasource.password=§ -jar shop.jar
PASSWORD=${"$"}{DB_PASSWORD:-§}
ENV API_TOKEN §
aws configure set aws_secret_access_key §
[default]⏎aws_secret_access_key = §⏎region = eu-west-1
//registry.example.com/:_authToken=§
machine example.com login ada password §
requirepass §
apiKey: process.env.OPENAI_API_KEY || "§",
os.environ.get("DB_PASSWORD") or "§"
jwt.sign(payload, "§")
password:⏎  §⏎user: ada
variable "db_password" {⏎  default = "§"⏎}
<key>Password</key>⏎<string>§</string>
db:5432:shop:ada:§
UPDATE users SET password = crypt('§', gen_salt('bf'))
user%5Bpassword%5D=§
&quot;password&quot;:&quot;§&quot;
password[0]=§
gh secret set DEPLOY --body §
net user ada § /add
ADMINPW=§
postgres://ada:p@ss/§@db/shop
psk="§"
define('DB_PASSWORD', '§');
<entry key="db.password">§</entry>
{"value":"§","name":"DB_PASSWORD"}
requests.get(url, auth=("ada", "§"))
smtp.login(user, '§')
SET PASSWORD = PASSWORD('§')
ConvertTo-SecureString "§" -AsPlainText
gh auth login --with-token <<< "§"
DATABASE=ada:§@db:5432/shop
environment:⏎  POSTGRES_PASSWORD: §⏎  POSTGRES_DB: shop
    12→  password: §
db:⏎  password: |⏎    §⏎  host: db
env:⏎  - name: DB_PASSWORD⏎    value: §
<password>§</password>
<add key="ApiKey" value="§" />
const apiKey: string = "§";
password: str = '§'
'password' => '§',
os.environ["DB_PASSWORD"] = "§"
connect(user="ada", passwd="§")
{"user":"ada","pass":"§"}
{"name": "DB_PASSWORD", "value": "§"}
{"Cookie": "sid=§; theme=dark"}
{'Authorization': ['Bearer §']}
Cookie: theme=dark; sid=§
Set-Cookie: sid=§; HttpOnly
Authorization: §
AUTHORIZATION: Bot §
curl -H "Authorization: §" https://example.com
curl -H 'X-Api-Key: §' https://example.com
PRIVATE-TOKEN: §
CREATE USER ada IDENTIFIED BY '§';
ALTER USER ada IDENTIFIED WITH mysql_native_password BY '§'
ALTER ROLE ada WITH PASSWORD '§';
create user ada with password '§'
SELECT 1 FROM users WHERE password = '§'
INSERT INTO users (name, password) VALUES ('ada', '§'), ('bob', '§')
mongodb+srv://app:§@cluster/db
redis://:§@cache
postgres://app:p@/§@db:5432/shop
app:§@tcp(db:3306)/shop
Server=db;User Id=sa;Pwd=§;Encrypt=true
host=db password=§ sslmode=require
https://example.com/a?access_token=§&b=1
https://example.com/a?auth=§
https://example.com/?next=%2Fa%3Fpassword%3D§
-----BEGIN RSA PRIVATE KEY-----⏎§⏎-----END RSA PRIVATE KEY-----
`);

/** Here only a value that is no word is a secret. */
const LOOSE_FORMS = lines(String.raw`
https://§@github.com/ada/shop.git
https://§:x-oauth-basic@github.com/ada/shop.git
https://hooks.slack.com/services/T01/B01/§
https://discord.com/api/webhooks/123456789/§
https://chat.example.com/hooks/§
https://example.com/a?key=§
https://example.com/a?b&X-Amz-Signature=§
Bearer §
Login failed with password §.
The password is §
Incorrect API key: §
Incorrect API key provided: §
Wrong password for user ada: §
headers.set("X-Api-Key", "§")
client.setPassword("§")
STRIPE_KEY=§
token: §
{"token": "§"}
`);

const FORMS = [
  ...CERTAIN_FORMS.flatMap((form) => [KEY, PASSWORD, WORDS].map((secret) => [form, secret])),
  ...LOOSE_FORMS.flatMap((form) => [KEY, PASSWORD].map((secret) => [form, secret])),
  ..."sk-ant-api03- sk- rk_ sk_live_ ghp_ github_pat_ glpat- xoxb- xapp- npm_ whsec_ tfk_ hf_ AIza ya29. sume_live_ gsk_ SG."
    .split(" ")
    .map((prefix) => [`bad ${prefix}§`, KEY]),
  ["Basic §", KEY],
  ["ALERT_WEBHOOK_URL=https://example.com/in/§", KEY],
  ["eyJhbGciOiJub25lIn0.eyJ§.", KEY],
  ["https://api.telegram.org/bot123456789:AA§/getMe", KEY],
  ["ada,AKIAA1A1A1A1A1A1A1A1,§", `${KEY}/abc+def`],
  ["POSTGRES_PASSWORD: §", "correct horse battery"],
  ["password = §", "correct horse battery"],
  ['login --password "§"', "correct horse battery"],
  ['{"password": "§"}', "$ECRET99x"],
  ['{"password": "§"}', "<Zq8vT3mKp9>"],
  ["password=§", "my.secret.pw"],
  ["\u001b[32mDB_PASSWORD\u001b[0m=§", WORDS],
  ["DB_PASS=§", "p@ss;w0rd&x!"],
  ["DB_PASS='§'", 'say "friend"'],
] as [string, string][];

const ORDINARY = lines(String.raw`
Unexpected token: expected a comma
Unexpected token 'export'
max_tokens=4096
password is required
password: String must contain at least 8 character(s)
Invalid password: too short
Missing API key: set OPENAI_API_KEY
next_page_token=abcdef123456
task-1234567890123456
git checkout sk-1234-fix-login
https://example.com/browse?key=PROJ-12345
fetch(url, {credentials: "include"})
fetch(url, {credentials: 'same-origin'})
{"token": "USDC"}
No price for token: wstETH
def f(token=None):
def login(user: str, password: str) -> bool:
connect(user=user, password=password)
password = getpass.getpass()
api_key = os.environ["API_KEY"]
const apiKey = process.env.API_KEY;
const token = await fetchToken();
  password: string;
auth := &http.BasicAuth{Username: name}
if auth := explicitAuth(raw); auth != nil {
  apiKey: config.apiKey,
GITHUB_TOKEN: ${"$"}{{ secrets.GITHUB_TOKEN }}
curl -H "Authorization: Bearer $TOKEN" https://example.com
API_KEY=<your key>
aws_access_key_id = AKIAA1A1A1A1A1A1A1A1
PASSWORD_FILE=/run/secrets/db
GOOGLE_APPLICATION_CREDENTIALS=/home/ada/key.json
PWD=/home/ada
self.password = password
api_key=api_key
if (password === confirm) {
id-token: write
auth: oauth2
passwd: Authentication token manipulation error
private_key: /etc/ssl/shop.key
git commit -m "auth: add login page"
{"authorization": "approved"}
--- PASS: TestLogin2Factor (0.00s)
cat: /etc/passwd: Permission denied
src/auth/token.ts:12:import x from "y"
docker run -u 1000:1000 -p 8080:80 shop
mkdir -p build && mysql -p shop
docker login --password-stdin -u ada
git clone ssh://git@example.com/ada/shop.git
http://localhost:3000/users/ada@example.com
https://api.github.com/repos/ada/shop/hooks/12345678
"required": ["username", "password", "email"]
idempotency_key=a1B2c3D4e5F6g7H8i9J0
proxy_pass http://app:3000;
Basic authentication failed
password authentication failed for user "ada"
`);

describe("in text", () => {
  test.each(FORMS)(
    "%j loses %s, also inside JSON strings, and a second pass changes nothing",
    (form, secret) => {
      const plain = form.replaceAll("§", () => secret);
      for (const text of [plain, JSON.stringify({ text: plain })]) {
        const clean = defaultRedactor.text(text);
        for (const part of [secret.slice(0, 5), secret.slice(-5)]) expect(clean).not.toContain(part);
        expect(defaultRedactor.text(clean)).toBe(clean);
      }
    },
  );

  test.each(ORDINARY)("%j is no secret", (text) => expect(defaultRedactor.text(text)).toBe(text));

  test.each([
    ["aws_access_key_id = AKIAA1A1A1A1A1A1A1A1\naws_secret_access_key = §\nregion = eu-west-1"],
    ["curl -u ada:§ https://example.com && echo done"],
    ['{"password":"§","user":"ada"}'],
    ["Server=db;Password=§;Encrypt=true"],
    ["Authorization: Bearer §\nAccept: text/html"],
    ["DB_PASS=§ npm start"],
  ])("%j keeps all else", (form) => {
    expect(defaultRedactor.text(form.replace("§", KEY))).toBe(form.replace("§", "[redacted]"));
  });
});

describe("in an input", () => {
  test.each([
    { name: "DB_PASSWORD", value: WORDS },
    { Parameters: [{ ParameterKey: "ApiKey", ParameterValue: WORDS }] },
    { element: "Password field", text: WORDS },
    { args: ["login", "--password", WORDS] },
    { command: "mysql", args: ["-u", "root", `-p${WORDS}`] },
    { argv: ["curl", "-u", `ada:${WORDS}`] },
    { headers: [["Authorization", `Bearer ${WORDS}`]] },
    { env: { DB_PASS: WORDS } },
    { env: [`ANY_TOKEN=${WORDS}`] },
    { auth: { type: "bearer", value: WORDS } },
    { auth: ["ada", WORDS] },
    { credentials: { a: WORDS } },
    { body: JSON.stringify({ inner: JSON.stringify({ client_secret: WORDS }) }) },
  ])("%j loses its secret, and so does a message that repeats it", (input) => {
    const event = { id: "1", tool: "t", conversation: "c", at: "", isError: true, input };
    const clean = cleanEvent({ ...event, message: `Refused ${WORDS}`, errorCode: WORDS });
    expect(JSON.stringify(clean)).not.toContain(WORDS);
    expect(clean.altered).toHaveLength(1);
  });

  test.each([
    { token: "USDC", tokens: ["ETH", "DAI"], sellToken: `0x${"a1".repeat(20)}` },
    { credentials: "include", auth: "basic" },
    { key: "PROJ-12345", idempotency_key: KEY, pageToken: KEY, max_tokens: 4096 },
    { fields: ["password", "email"], name: "password", secret_id: "prod-db-1" },
    { args: ["checkout", "-b", "sk-1234-fix-login"] },
  ])("%j stays as it is", (input) => expect(snapshot(input)).toMatchObject({ value: input, altered: [] }));

  test("a snapshot of anything is well-formed JSON", () => {
    const anything = fc.anything({
      withBigInt: true,
      withMap: true,
      withDate: true,
      withSparseArray: true,
      stringUnit: fc.constantFrom("a", "\0", "\uD800", "😀"),
    });
    const property = fc.property(
      anything,
      (value) => !/\\u0000|\\ud800/.test(JSON.stringify(snapshot(value).value)),
    );
    fc.assert(property, { seed: 2 });
  });

  test("an event names what was cut or redacted", () => {
    const input = { password: "plain words", body: "x".repeat(200_000), limit: 5 };
    const event = { id: "1", tool: "t", conversation: "c", at: "", isError: true, input };
    expect(cleanEvent({ ...event, message: "Refused plain words" })).toMatchObject({
      message: "Refused [redacted]",
      altered: ["/password", "/body"],
      input: { limit: 5 },
    });
  });
});

test("what is allowed survives the sender and the server, and other secrets do not", () => {
  const redactor = createRedactor({ allow: ["share_token", /^demo-/], patterns: [/\d{3}-\d{4}/] });
  const input = {
    shareToken: KEY,
    command: "login --password demo-123x",
    password: PASSWORD,
    phone: "555-0100",
  };
  const event = { id: "1", tool: "t", conversation: "c", at: "", isError: true, input, message: `No ${KEY}` };
  expect(cleanEvent(cleanEvent(event, redactor))).toMatchObject({
    input: { ...input, password: "[redacted]", phone: "[redacted]" },
    message: `No ${KEY}`,
  });
});

test("a definition loses the secrets in its defaults and examples, and keeps its rules", () => {
  const definitionWith = (secret: string) => ({
    name: "connect",
    description: `Use DB_PASS=${secret}`,
    input_schema: {
      type: "object",
      properties: {
        password: { type: "string", minLength: 8, default: secret, examples: [secret] },
        token: { enum: ["USDC", "ETH"], default: "USDC" },
        default: { type: "object", default: { api_key: secret, port: 5432 } },
      },
      required: ["password", "token"],
    },
    input_examples: [{ password: secret, token: "ETH" }],
  });
  expect(cleanDefinition(definitionWith(WORDS))).toEqual(definitionWith("[redacted]"));
});
