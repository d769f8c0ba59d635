;; Show the errors of `termlsp shell' in every buffer that uses lsp-mode.
(defun termlsp-show-document (_workspace params)
  "Show the file or web page that PARAMS names, which lsp-mode 8 cannot do."
  (let ((uri (lsp-get params :uri))
        (selection (lsp-get params :selection)))
    (if (lsp-get params :external)
        (browse-url uri)
      (let ((window (display-buffer (find-file-noselect (lsp--uri-to-path uri)))))
        (when selection
          (with-selected-window window
            (goto-char (lsp--position-to-point (lsp-get selection :start)))))
        (when (lsp-get params :takeFocus)
          (select-window window))))
    '(:success t)))

(defun termlsp-route-command (find request)
  "Narrow what FIND gives for REQUEST, since lsp-mode sends a command to every server."
  (let ((workspaces (funcall find request)))
    (if (equal (plist-get request :method) "workspace/executeCommand")
        (let ((name (or (plist-get (plist-get request :params) :command) "")))
          (seq-filter (lambda (workspace)
                        (eq (eq (lsp--workspace-server-id workspace) 'termlsp)
                            (string-prefix-p "termlsp." name)))
                      workspaces))
      workspaces)))

(defun termlsp-draw-diagnostics (workspace params)
  "Draw the diagnostics that WORKSPACE has sent in PARAMS, beside those of other servers.
lsp-mode draws only in the current buffer, and gives Flymake only one server's."
  (defvar lsp--cur-workspace)
  (let ((visiting (get-file-buffer (lsp--uri-to-path (lsp-get params :uri)))))
    (dolist (buffer (delete-dups (list (current-buffer) (or visiting (current-buffer)))))
      (with-current-buffer buffer
        (let ((lsp--cur-workspace nil))
          (cond ((bound-and-true-p flymake-mode)
                 (run-hooks 'lsp-diagnostics-updated-hook))
                ((and (bound-and-true-p flycheck-mode)
                      (eq buffer visiting)
                      (eq (lsp--workspace-server-id workspace) 'termlsp))
                 (flycheck-buffer))))))))

(defun termlsp-name-language ()
  "Name this mode's language if it has no name, since lsp-mode would warn of that."
  (unless (assq major-mode lsp-language-id-configuration)
    (let ((name (replace-regexp-in-string "-mode\\'" "" (symbol-name major-mode))))
      (add-to-list 'lsp-language-id-configuration (cons major-mode name) t))))

(with-eval-after-load 'lsp-mode
  (let ((command '("termlsp" "--stdio")))
    (when (executable-find (car command))
      (lsp-register-client
       (make-lsp-client
        :server-id 'termlsp
        :new-connection (lsp-stdio-connection command)
        :add-on? t
        :activation-fn (lambda (_file _mode) t)
        :request-handlers (ht<-alist '(("window/showDocument" . termlsp-show-document)))))
      (advice-add 'lsp--find-workspaces-for :around #'termlsp-route-command)
      (advice-add 'lsp--on-diagnostics :after #'termlsp-draw-diagnostics)
      (advice-add 'lsp-buffer-language :before #'termlsp-name-language))))
