import { fragments, type Rule } from "./rule";

/** The commonest wording in Chinese, Japanese and Korean; then Russian; then German and Romance languages. */
export const OTHER_LANGUAGE_RULES: readonly Rule[] = [
  fragments(
    { class: "unknown_tool", priority: 100 },
    "未知的?工具|工具不存在|不明なツール|알 수 없는 도구",
    "неизвестный инструмент",
    "unbekanntes (?:tool|werkzeug)|outil inconnu|herramienta desconocida|ferramenta desconhecida|strumento sconosciuto",
  ),
  fragments(
    { class: "rate_limited", priority: 90 },
    "频繁|頻繁|限流|频率(?:限制|超)|请求过多|超出配额|(?:次数|配额|额度)[^，。]{0,6}(?:上限|用完|用尽|超)|回数[^。]{0,6}上限|レート制限|リクエストが多すぎ|요청이 너무 많",
    "слишком много запросов",
    "zu viele anfragen|trop de requêtes|demasiadas (?:solicitudes|peticiones)|muitas (?:requisições|solicitações)|troppe richieste",
  ),
  fragments(
    { class: "timeout", priority: 80 },
    "超时|超時|逾時|タイムアウト|시간 ?초과",
    "тайм-?аут|время ожидания",
    "zeitüberschreitung|délai … (?:dépassé|expiré)|tiempo de espera|tempo (?:limite|esgotado|scaduto)",
  ),
  fragments(
    { class: "too_large", priority: 70 },
    "过大|過大|太大|过长|太长|大きすぎ|長すぎ|너무 (?:큽|깁|큼)",
    "слишком (?:больш|длин)",
    "zu groß|trop (?:volumineu|grand|long)|demasiado (?:grande|largo)|muito grande|troppo grande",
  ),
  fragments(
    { class: "denied", priority: 60 },
    "权限|權限|未授权|拒绝访问|认证失败|鉴权|(?:token|令牌) ?已?(?:过期|失效)|未登录|密钥|権限|認証|アクセスが拒否|권한|인증",
    "доступ запрещ|отказано в доступе|нет прав|не авторизован",
    "zugriff verweigert|keine berechtigung|accès refusé|non autoris|(?:acceso|permiso) denegado|n[oã]o? autorizado|acesso negado|permissão negada|(?:accesso|permesso) negato",
  ),
  fragments(
    { class: "unavailable", priority: 50 },
    "服务不可用|连接(?:失败|被拒绝|被重置|错误|已?断开)|维护中|メンテナンス|无法连接|网络(?:错误|异常)|服务器(?:错误|繁忙)|系统繁忙|接続(?:でき|に失敗|エラー)|연결 ?(?:실패|할 수 없)",
    "сервис недоступен|не удалось подключ",
    "nicht erreichbar|verbindung (?:fehlgeschlagen|abgelehnt)|(?:service|serveur) … indisponible|(?:dienst|server) … nicht verfügbar|connexion refusée|servi(?:cio|dor) … disponible|servi(?:ço|dor) … indisponível|servizio non disponibile",
  ),
  fragments(
    { class: "precondition", priority: 40 },
    "已存在|已经|请先|請先|余额不足|库存不足|已[满被过取关结]|售罄|満[席室員]|在庫|残高|尚未|既に|すでに|이미|먼저",
    "уже существует|недостаточно",
    "existiert bereits|bereits vorhanden|existe déjà|ya existe|já existe|esiste già|ausgebucht|ausverkauft|agotad|esgotad|épuisé|insuffisant|insuficiente",
  ),
  fragments(
    { class: "not_found", priority: 30 },
    "不存在|未找到|找不到|[没未]有?(?:找|查|查询|搜索|获取)到|查无|无此|見つかりません|存在しません|찾을 수 없|존재하지 않",
    "не найден|не существует",
    "nicht gefunden|existiert nicht|introuvable|non trouvé|n'existe pas|n(?:o|ão) (?:encontrad|existe)|no se (?:encontró|encuentra|ha encontrado)|no hay ning|aucune? … (?:trouvé|correspond)|keine? … gefunden|nenhuma? … encontrad|non trovat|non esiste",
  ),
  fragments(
    { class: "invalid_input", priority: 20 },
    "无效|無効|無效|非法|不合法|参数|參數|格式|不正确|有误|应为|只能|仅可|仅支持|超出范围|形式|不能[为早晚大小超]|必须|缺少|不支持|不正|必須|잘못된|유효하지 않|필수",
    "неверн|некорректн|недопустим|обязательн|долж(?:ен|н)",
    " (?:muss|müssen|doit|doivent|debe|deben|deve|devem) |ungültig|erforderlich|invalide|obligatoire|inválid|no válid|obligatori|obrigatóri|non valid",
  ),
  fragments(
    { class: "internal", priority: 10 },
    "内部错误|內部錯誤|内部エラー|내부 오류",
    "внутренняя ошибка",
    "interner fehler|erreur interne|erro(?:r|re)? interno",
  ),
];
