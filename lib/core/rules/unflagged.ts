/** What a failure looks like when a tool returns it as a result. Patterns see the first line only. */

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map((pattern) => pattern.source).join("|"), "i");

/** The runtime replaced the result, whatever the tool. */
export const RUNTIME_NOTICE = anyOf(
  /^<tool_use_error>/,
  /^(?:error: )?(?:mcp tool \S{1,150} )?(?:result|response|output|file content) \([^)]{1,40}\) exceeds/,
);

/** Announces an error, however much text follows. */
export const ERROR_OPENING = anyOf(
  /^(?:\[error\]|<error>)/,
  /^(?:(?:[\w-]{1,20} ){0,2}error|exception|fatal|failed|failure)(?: \(?-?\d{1,6}\)?)?\s?(?::|!| - |$)/,
  /^error (?:[a-z]{2,20}ing|while|when|during|in tool|from|occurred|code)\b(?<!handling|logging|tracking|monitoring|reporting)/,
  /^[\w.]{1,60}(?:error|exception):/,
  /^(?:an? )?(?:\w{1,12} )?(?:error|exception) (?:has )?(?:occurred|was (?:raised|thrown))/,
  /^traceback \(most recent call last\)/,
  /^(?:[a-z-]{1,20} ){1,3}failed(?::|\.?$| \(\w{1,20}\):| with (?:status|error|code)| due to)/,
  /^(?:错误|錯誤|エラー|오류|ошибка|fehler|erreur|erro|errore)\s?[:：]/,
  /^[^\s,，。]{0,20}(?:失败|失敗|出错|错误|异常)\s?[:：]/,
);

/** A gateway's error page, passed on whole. This pattern sees past the first line. */
export const ERROR_PAGE =
  /^(?:<!doctype[^>]{0,80}>\s{0,9})?<html[^>]{0,80}>\s{0,9}<head>\s{0,9}<title>[45]\d\d /i;

/** Counts as an error only when the whole result is short. */
export const SHORT_ERROR = anyOf(
  /^(?:sorry, )?(?:failed to|unable to|could ?n[o']t|can ?not|can't) \w/,
  /^(?:(?:sorry|oops)[,!.] )?(?:something went wrong|there was (?:an error|a problem))/,
  /^you (?:are|have been|were) (?:being )?(?:rate[ -]limited|throttled|not (?:allowed|authori[sz]ed))|^you (?:do not|don't) have (?:permission|access)/,
  /^(?:connection (?:refused|reset|closed)|service (?:temporarily )?unavailable|internal server error|bad (?:request|gateway))(?:$|[.:!])/,
  /^(?:invalid|unsupported|missing required|unknown (?:tool|action|command|function)|no such) /,
  /^(?:(?:permission|access) denied|unauthori[sz]ed|forbidden|(?:authentication|authori[sz]ation|login) (?:is )?required|not (?:authenticated|authori[sz]ed|logged in|connected)|rate limit (?:exceeded|reached)|too many requests)/,
  /^(?:http(?:\/[\d.]{1,3})? [45]\d\d|[45]\d\d (?:bad|not|internal|service|unauthori[sz]ed|forbidden|too|client|server))\b/,
  /^(?:\S{1,200} ){0,5}(?:not (?:be )?found|does(?: not|n't) exist|timed out)(?:$|[.:!]| (?:at|in|for|after) )/,
  /^(?:\S{1,30} ){1,4}is (?:invalid|required|not valid)(?:$|[.:!])/,
  /^[^\s,，。]{0,30}(?:失败|失敗|不存在|出错)|^(?:无法|無法|未找到|找不到|не удалось)|に失敗しました/,
);

/** Opens like an error, but counts things or denies that there is one. */
export const NOT_AN_ERROR =
  /^(?:no(?! such)|0|without) |^\w{1,12}: \d{1,2}(?:$|,? ?\w{1,12}: \d)|^invalid [^:]{1,60} (?:were|was) (?:skipped|removed|ignored)/i;

/** Values of a `status` field that mean this call failed. */
export const FAILED_STATUS =
  /^(?:fail(?:ed|ure)?|time_?out|unauthori[sz]ed|forbidden|not_found|invalid_request|request_denied|over_query_limit|rate_limited)$/;

export const ERROR_MEMBER = /^(?:error|error_?(?:message|msg))$/i;

/** Fields that hold a message in words. */
export const MESSAGE_MEMBER = /^(?:message|msg|errmsg|detail|info|information|note|reason|result)$/i;

/** Fields that describe the response, such as its status, and hold no data. */
export const ENVELOPE_MEMBER =
  /(?:code?|status|errno|^ret|url|(?:request|trace|log)_?id|timestamp|^type|^path)$/i;

/** A tool whose result may describe some other error: it echoes its input, fetches error records or asks a model. */
export const RELAYING_TOOL =
  /(?:^|[ .-])(?:think|thinking|echo|translate|transcribe|summari[sz]e|(?:get|latest|last) (?:event|exception|error|stacktrace))(?:$|[ .-])|^(?:task|agent|web fetch)$/;

/** Marks, bullets and heading signs ahead of the words. */
export const LEADING_SYMBOLS = /^(?:[\s#*❌⛔🚫❗⚠✗✘×]|\uFE0F){1,12}/u;

/** Members that make an object a record of something, such as a job, rather than an answer to this call. */
export const RECORD_MEMBER =
  /^(?:id|uu?id|(?:job|run|task|build|workflow|deployment|execution|pipeline|payment|order|transaction|batch|event)_?(?:id)?|conclusion|(?:created|started|finished|completed|updated)_?(?:at|on))$/i;

/** A tool that reports on other work, such as a build. "Failed" is then a correct answer. */
export const REPORTING_TOOL = /status|job|poll|build|deployment|health|validat|verif|lint|check(?!out)/i;
